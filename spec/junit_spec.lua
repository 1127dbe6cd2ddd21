local assert = require "moonjar.assert"
local contains = require "spec.support.text".contains
local List = require "pl.List"
local moonjar = require "moonjar"
local raises = require "spec.support.text".raises

local function jars(names)
  return List.split(names, " "):map(function(name) return "/usr/share/java/" .. name .. ".jar" end)
end

local BODY = [[
  static int ready, runs;
  static java.util.List<byte[]> kept = new java.util.ArrayList<>();
  @Test public void passes() { if (ready != ++runs) throw new IllegalStateException("not set up"); }
  @Test public void fails() { throw new IllegalStateException("no tea"); }
  @Test public void leaks() { kept.add(new byte[100]); }
  @Test public void fills() { for (var all = new java.util.ArrayList<Object>();;) all.add(new byte[10000]); }]]

local JUPITER = "junit-jupiter-api junit-jupiter-engine junit-jupiter-params junit-platform-commons " ..
  "junit-platform-engine opentest4j apiguardian-api"

local VERSIONS = {
  { name = "JUnit 4", classpath = jars "junit4 hamcrest", java = [[
    import org.junit.*;
    import org.junit.runners.Parameterized;
    public class T {
      @Before public void setUp() { ready++; }
      @Test public void skipped() { Assume.assumeTrue(false); }
      @org.junit.runner.RunWith(Parameterized.class) public static class Each {
        @Parameterized.Parameters public static Object[] data() { return new Object[] { 3, 4 }; }
        @Parameterized.Parameter public int n;
        @Test public void adds() { runs += n; }
      }]] .. BODY .. "}" },
  { name = "JUnit 5", classpath = jars(JUPITER .. " junit-platform-launcher"), java = [[
    import org.junit.jupiter.api.*;
    class T {
      @BeforeEach void setUp() { ready++; }
      @Test @Disabled void skipped() {}
      static class Each {
        @org.junit.jupiter.params.ParameterizedTest
        @org.junit.jupiter.params.provider.ValueSource(ints = { 3, 4 })
        void adds(int n) { runs += n; }
      }]] .. BODY .. "}" },
}

for _, version in ipairs(VERSIONS) do
  describe("vm:test with " .. version.name, function()
    local vm
    before_each(function() vm = moonjar.new { java = version.java, classpath = version.classpath, heap = "16m" } end)
    after_each(function() vm:close() end)

    it("runs one method after its set-up, and each of a method's parameters", function()
      vm:test("T", "passes")
      vm:test("T$Each", "adds")
      assert.equal(1 + 3 + 4, vm:statics "T".runs)
    end)

    it("raises what a test fails with", function()
      local _, problem = pcall(vm.test, vm, "T", "fails")
      assert.same({ "java.lang.IllegalStateException", "no tea", "fails" },
        { problem.class, problem.message, problem.stack[1].method })
    end)

    it("does not let a test pass that never ran", function()
      raises("T.skipped did not run", function() vm:test("T", "skipped") end)
      raises("T has no method pases; did you mean passes?", function() vm:test("T", "pases") end)
    end)

    it("works under a limit", function()
      raises("OutOfMemoryError", function() vm:test("T", "fills") end)
      assert.runs_out_of("heap", vm:result())
    end)

    it("finds a test's leak, and none of JUnit's own", function()
      assert.no_leak(vm, function() vm:test("T", "passes") end)
      local _, problem = pcall(assert.no_leak, vm, function() vm:test("T", "leaks") end, { warmup = 0, times = 50 })
      contains("T.kept", tostring(problem))
    end)
  end)
end

it("vm:test names the jar that JUnit 5 lacks", function()
  local vm <close> = moonjar.new { java = VERSIONS[2].java, classpath = jars(JUPITER) }
  raises("needs org.junit.platform:junit-platform-launcher", function() vm:test("T", "passes") end)
end)
