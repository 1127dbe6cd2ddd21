local contains = require "spec.support.text".contains
local dir = require "pl.dir"
local moonjar = require "moonjar"
local paths = require "spec.support.paths"
local process = require "spec.support.process"
local Sandbox = require "spec.support.sandbox"
local Set = require "pl.Set"

describe("the JDK's native libraries", function()
  local function symbols(which, file)
    local found = {}
    for name in process.check { "nm", "--dynamic", which, file }.stdout:gmatch " (JVM_[%w_]+)" do found[name] = true end
    return setmetatable(found, Set)
  end

  it("find every JVM_ function that they import", function()
    local imported = Set {}
    for _, library in ipairs(dir.getfiles(paths.jdk() .. "/lib", "*.so")) do
      -- Only HotSpot itself loads libverify.
      if not library:find "libverify" then imported = imported + symbols("--undefined-only", library) end
    end
    assert.is_true(Set.len(imported) > 140)
    assert.same({}, Set.values(imported - symbols("--defined-only", paths.moonjar)))
  end)
end)

describe("what moonjar does not implement", function()
  for name, call in pairs { ["Thread.stop on another thread"] = "stop", ["Thread.suspend"] = "suspend" } do
    it("throws an error that names " .. name, function()
      local vm <close> = moonjar.new { java = ([[
        class Old {
          public static void main(String[] args) {
            Thread other = new Thread(() -> { while (true) Thread.yield(); });
            other.setDaemon(true);
            other.start();
            other.%s();
          }
        }]]):format(call) }
      contains("java.lang.InternalError: moonjar does not implement " .. name, vm:run "Old".stderr)
    end)
  end
end)

describe("a class, package and path with Chinese names", function()
  local SOURCE = [[
    package 商店.库存;
    public class 订单 {
      static void 检查(String 名称) {
        throw new IllegalStateException(名称);
      }
      public static void main(String[] 参数) { 检查(参数[0]); }
    }]]
  local TRACE = 'Exception in thread "main" java.lang.IllegalStateException: 书\n' ..
    "\tat 商店.库存.订单.检查(订单.java:4)\n\tat 商店.库存.订单.main(订单.java:6)\n"

  local sandbox
  lazy_setup(function()
    sandbox = Sandbox.new { ["源 码/订单.java"] = SOURCE }
    process.check { paths.jdk() .. "/bin/javac", "-g", "-d", "类", "源 码/订单.java", cwd = sandbox.root }
    sandbox:jar("库/订单.jar", sandbox:path "类", "Main-Class: 商店.库存.订单")
  end)
  lazy_teardown(function() sandbox:remove() end)

  for _, command in ipairs {
    { "-cp", "类", "商店.库存.订单" }, { "-cp", "库/*", "商店.库存.订单" }, { "-jar", "库/订单.jar" }, { "源 码/订单.java" },
  } do
    it("run as " .. table.concat(command, " "), function()
      assert.equal(TRACE, sandbox:run({ paths.moonjar, "run", table.unpack(command) }, { "书" }).stderr)
    end)
  end

  for option, file in pairs { java = "源 码/订单.java", classpath = "库/订单.jar" } do
    it(("run from a script's %s, and stop at breakpoints"):format(option), function()
      local vm <close> = moonjar.new { [option] = sandbox:path(file) }
      local seen = {}
      for _, place in ipairs { "商店.库存.订单.检查", "商店.库存.订单:4", "订单.java:4" } do
        vm:break_at(place, function(frame)
          seen[#seen + 1] = ("%s.%s:%d %s"):format(frame.class, frame.method, frame.line, frame.locals["名称"])
        end)
      end
      assert.equal(TRACE, vm:run("商店.库存.订单", "书").stderr)
      assert.equal(("商店.库存.订单.检查:4 书"):rep(3), table.concat(seen))
    end)
  end
end)

describe("a script with --enable-preview", function()
  it("compiles and runs preview features", function()
    local vm <close> = moonjar.new { flags = { "--enable-preview" }, java = [[
      class Preview {
        public static void main(String[] args) {
          System.out.print(switch ((Object) 42) { case Integer i -> i + 1; default -> 0; });
        }
      }]] }
    assert.equal("43", vm:run "Preview".stdout)
  end)
end)
