local assert = require "moonjar.assert"
local moonjar = require "moonjar"
local Sandbox = require "spec.support.sandbox"
local tablex = require "pl.tablex"
local text = require "spec.support.text"

local JAVA = [[
  import java.nio.ByteBuffer;
  import java.util.*;

  class Echo {
    public static void main(String[] args) throws Exception {
      System.in.transferTo(System.out);
      System.err.print(String.join("|", args));
    }
  }
  class Exit { public static void main(String[] args) { System.exit(Integer.parseInt(args[0])); } }
  class Throw { public static void main(String[] args) { throw new OutOfMemoryError("made up"); } }
  class Spin { public static void main(String[] args) { while (true) {} } }
  class Wait { public static void main(String[] args) throws Exception { Thread.currentThread().join(); } }
  class NoMain {}
  class BadStart {
    static int value = Integer.parseInt("x");
    public static void main(String[] args) {}
  }
  class Recover {
    static int deeper() { return deeper() + 1; }
    static Object make(String area) {
      if (area.equals("stack")) return deeper();
      return area.equals("heap") ? new byte[100_000] : ByteBuffer.allocateDirect(100_000);
    }
    public static void main(String[] args) {
      List<Object> kept = new ArrayList<>();
      try {
        while (true) kept.add(make(args[0]));
      } catch (VirtualMachineError error) {
        kept.clear();
      }
      if (!args[0].equals("stack")) make(args[0]);
      System.out.print("recovered");
    }
  }]]

local function open(options)
  return moonjar.new(tablex.union({ java = JAVA, heap = "8m" }, options or {}))
end

local function run(options, ...)
  local vm <close> = open(options)
  return vm:run(...)
end

describe("vm:run", function()
  it("gives the outcome, the exit code and both streams", function()
    local result = run({ stdin = "中\0文" }, "Echo", "a b", 7)
    assert.same({ "exit", 0, "中\0文", "a b|7" }, { result.outcome, result.exit_code, result.stdout, result.stderr })
    assert.is_true(result.repeatable and result.ticks > 0)
    assert.equal(3, run({}, "Exit", 3).exit_code)
  end)

  it("stops when the budget is spent", function()
    local result = run({ budget = 5e6 }, "Spin")
    assert.same({ "budget" }, { result.outcome, result.exit_code })
    assert.near(5e6, result.ticks, 1e5)
  end)

  it("stops at a deadlock", function()
    assert.equal("deadlock", run({}, "Wait").outcome)
  end)

  it("raises an error for a program that cannot start", function()
    text.raises("Could not find or load main class Ecko; did you mean Echo?", function() run({}, "Ecko") end)
    text.raises("Main method not found in class NoMain", function() run({ stderr = false }, "NoMain") end)
    text.raises("Module missing not found", function()
      run({ java = {}, flags = { "--add-modules", "missing" } }, "Echo")
    end)
    text.raises("expected the name of a main class", function() run {} end)
    text.raises("argument 2 of main must be text", function() run({}, "Echo", "a", {}) end)
  end)

  it("gives a result for a main class whose initialiser fails", function()
    text.contains("ExceptionInInitializerError", run({}, "BadStart").stderr)
  end)

  it("runs one program, and can then be asked until it is closed", function()
    local vm = open()
    local result = vm:run "Echo"
    assert.same(result, vm:result())
    text.raises("already run a program", function() vm:run "Echo" end)
    vm:close()
    vm:close()
    text.raises("the VM is closed", function() vm:memory() end)
  end)
end)

describe("the streams", function()
  it("take input from a file or an iterator, and none by default", function()
    local long = ("0123456789"):rep(20000)
    local sandbox <close> = Sandbox.new { input = long }
    assert.equal(long, run({ stdin = { file = sandbox:path "input" } }, "Echo").stdout)
    assert.equal("ab", run({ stdin = ("a,,b"):gmatch "[^,]*" }, "Echo").stdout)
    assert.equal("", run({}, "Echo").stdout)
  end)

  it("take what vm:input gives, until it ends", function()
    local vm <close> = open()
    vm:input "typed"
    vm:input(nil)
    text.raises("already ended", function() vm:input "more" end)
    assert.equal("typed", vm:run "Echo".stdout)
  end)

  it("go to a function or a file instead of the result", function()
    local file <close>, pieces = io.tmpfile(), {}
    local result = run({ stdin = "out", stdout = file, stderr = function(piece) table.insert(pieces, piece) end },
      "Echo", "err")
    file:seek "set"
    assert.same({ "out", "err" }, { file:read "a", table.concat(pieces), result.stdout, result.stderr })
  end)

  it("leave the VM usable when a function raises an error", function()
    local vm <close> = open { stdin = "out", stdout = function() error "refused" end }
    text.raises("refused", function() vm:run("Echo", "went on") end)
    assert.equal("went on", vm:run().stderr)
  end)
end)

describe("vm:memory", function()
  it("shows the sizes that were asked for", function()
    local vm <close> = open { heap = "20m", young = "10m", metaspace = "30m", direct = "1m", ram = "1g" }
    vm:run "Echo"
    local memory = vm:memory()
    assert.same({ 8 << 20, 1 << 20, 10 << 20, 30 << 20, 1 << 20, 1 << 30 }, {
      memory.eden.committed, memory.from.committed, memory.old.max, memory.metaspace.max, memory.direct.max,
      memory.ram.max,
    })
  end)

  it("has 4 GB of RAM, or twice the heap", function()
    for heap, ram in pairs { ["8m"] = "4g", ["3g"] = "6g" } do
      local vm <close> = open { heap = heap }
      assert.equal(moonjar.bytes(ram), vm:memory().ram.max)
    end
  end)
end)

describe("a shortage", function()
  for _, area in ipairs { "heap", "direct", "stack" } do
    it("of " .. area .. " is reported though the program recovers", function()
      local result = run({ direct = "1m" }, "Recover", area)
      assert.equal("recovered", result.stdout)
      assert.runs_out_of(area, result)
      assert.completes(result, { allow_oom = true })
      text.raises("expected a program that completes, but it ran out of " .. area, function()
        assert.completes(result)
      end)
    end)
  end

  it("is not what a program throws itself", function()
    local result = run({}, "Throw")
    text.raises("expected a program that runs out of heap, but it exited with code 1", function()
      assert.runs_out_of("heap", result)
    end)
    text.raises("OutOfMemoryError: made up", function() assert.completes(result) end)
    assert.is_not.completes(result)
  end)

  it("cannot be asserted of an unknown area, or of what is not a result", function()
    local vm <close> = open()
    text.raises('"haep" is not an area', function() assert.is_not.runs_out_of("haep", vm:result()) end)
    text.raises("not the vm itself", function() assert.completes(vm) end)
    text.raises("it has not ended", function() assert.completes(vm:result()) end)
  end)
end)

describe("many VMs", function()
  it("can be part way through at once", function()
    local function start(input)
      local vm = open { stdin = input:gmatch ".", stdout = coroutine.yield }
      return coroutine.wrap(function() return vm:run "Echo".outcome, vm:close() end)
    end
    local first, second = start "ab", start "xy"
    assert.same({ "a", "x", "b", "y", "exit", "exit" }, { first(), second(), first(), second(), first(), (second()) })
  end)

  it("leave no descriptor and under 5 MB behind, a thousand times over", function()
    local sandbox <close> = Sandbox.new()
    sandbox:jar("app.jar", moonjar.compile(JAVA))
    sandbox:write("a.lua", [[
      local function after(count)
        for _ = 1, count do
          local vm <close> = require "moonjar".new { classpath = "app.jar", heap = "8m" }
          assert(vm:run "Echo".exit_code == 0)
        end
        collectgarbage()
        local descriptors = 0
        for _ in require "lfs".dir "/proc/self/fd" do descriptors = descriptors + 1 end
        return descriptors, require "pl.utils".readfile "/proc/self/status":match "VmRSS:%s*(%d+)"
      end
      local descriptors, kilobytes = after(10)
      local later_descriptors, later_kilobytes = after(990)
      print(later_descriptors - descriptors, later_kilobytes - kilobytes)]])
    local outcome = sandbox:moonjar { "a.lua", timeout = 600 }
    assert.equal("", outcome.stderr)
    local descriptors, kilobytes = outcome.stdout:match "(%S+)%s+(%S+)"
    assert.equal("0", descriptors)
    assert.is_true(tonumber(kilobytes) < 5 * 1024, kilobytes .. " KB more")
  end)
end)
