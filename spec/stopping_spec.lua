local assert = require "moonjar.assert"
local moonjar = require "moonjar"
local tablex = require "pl.tablex"

local JAVA = [[
  public class Walk {
    static int total;
    static int twice(int n) {
      int doubled = n * 2;
      return doubled;
    }
    public static void main(String[] args) {
      String name = "walk";
      long big = 1L << 40;
      boolean flag = true;
      for (int i = 0; i < 3; i++) {
        total += twice(i);
      }
      System.out.print(name + total + flag);
    }
  }
  class Shapes {
    class Inner { int value() { return 7; } }
    static void spin(int n) { while (n-- > 0) {} }
    static void guarded(boolean fails) {
      try {
        if (fails) throw new IllegalStateException("asked");
      } finally {
        Walk.total++;
      }
    }
    public static void main(String[] args) {
      new Shapes().new Inner().value();
      spin(5);
      guarded(false);
      try { guarded(true); } catch (IllegalStateException e) {}
      java.util.List.of(1, 2).forEach(n ->
        Walk.total += n);
    }
  }
  class Server {
    static volatile int beats;
    public static void main(String[] args) throws Exception {
      Object lock = new Object();
      Thread worker = new Thread(() -> { synchronized (lock) { beats = -1; } }, "worker");
      synchronized (lock) {
        worker.start();
        System.out.print("Star");
        System.out.print("ted");
        while (true) { Thread.sleep(1000); beats++; }
      }
    }
  }
  class Dies {
    static void deep(int[] numbers) { numbers[0] = 1; }
    public static void main(String[] args) {
      try { deep(null); } catch (NullPointerException e) { throw new IllegalStateException("wrapped", e); }
    }
  }]]

local function open(options)
  return moonjar.new(tablex.union({ java = JAVA, heap = "16m" }, options or {}))
end

local function where(stop)
  return tostring(stop.frame)
end

local function count_hits(place, main)
  local vm <close>, hits = open(), 0
  vm:break_at(place, function() hits = hits + 1 end)
  assert.completes(vm:run(main))
  return hits
end

describe("vm:start", function()
  it("stops at the top of main", function()
    local vm <close> = open()
    local stop = vm:start("Walk", "one")
    local frame = stop.frame
    assert.same({ "breakpoint", "main" }, { stop.reason, stop.thread })
    assert.same({ "Walk", "main", 8, 0 }, { frame.class, frame.method, frame.line, frame.pc })
    assert.equal("one", frame.locals.args[0])
    assert.is_nil(frame.caller)
  end)

  it("is followed by the end, again and again", function()
    local vm <close> = open()
    vm:start "Walk"
    for _, go in ipairs { vm.continue, vm.continue, vm.step } do
      local stop = go(vm)
      assert.same({ "exit", "walk6true" }, { stop.reason, stop.result.stdout })
    end
  end)

  it("must come before continuing or stepping", function()
    local vm <close> = open()
    assert.error_matches(function() vm:continue() end, "begin with vm:start")
    assert.error_matches(function() vm:step() end, "begin with vm:start")
  end)
end)

describe("a breakpoint", function()
  for _, case in ipairs {
    { "Walk:12", 3 }, { "Walk.java:12", 3 }, { "Walk.twice", 3 }, { "Walk.twice@2", 3 }, { "Wal*.twice", 3 },
    { "Walk:8", 1 }, { "Walk:11", 1 },
    { "Shapes:18", 2, "Shapes" }, { "Shapes$Inner.value", 1, "Shapes" }, { "Shapes.<init>", 1, "Shapes" },
    { "Shapes.spin", 1, "Shapes" }, { "Shapes.spin@0", 6, "Shapes" }, { "Shapes:24", 2, "Shapes" },
    { "Shapes:33", 2, "Shapes" },
  } do
    it(("at %s is hit %d times"):format(case[1], case[2]), function()
      assert.equal(case[2], count_hits(case[1], case[3] or "Walk"))
    end)
  end

  it("stops only when its function says so, and not once it is removed", function()
    local vm <close> = open()
    vm:start "Walk"
    local hook = vm:break_at("Walk:4", function(frame) return frame.locals.n > 0 end)
    local stop = vm:continue()
    assert.same({ "breakpoint", 1 }, { stop.reason, stop.frame.locals.n })
    assert.equal(hook, stop.hook)
    hook:remove()
    assert.equal("exit", vm:continue().reason)
  end)

  it("applies to a frame that is already running", function()
    local vm <close> = open()
    vm:break_at "Shapes.spin"
    vm:start "Shapes"
    vm:continue()
    vm:break_at "Shapes:30"
    assert.equal("Shapes.main:30", where(vm:continue()))
  end)

  it("works in the JDK, in a method that has run before", function()
    local vm <close> = open()
    vm:start "Walk"
    vm:break_at "java.io.PrintStream.print"
    local frame = vm:continue().frame
    assert.same({ "walk6true", "Walk.main:14" }, { frame.locals[1], tostring(frame.caller) })
  end)

  for place, why in pairs {
    ["Wlak:4"] = "no class called Wlak has been loaded; did you mean Walk?",
    ["Wlak.java:4"] = "no class from Wlak.java has been loaded; did you mean Walk.java?",
    ["Walk:6"] = "no class that has been loaded has code at line 6 of Walk; the nearest is line 5",
    ["Walk.twise"] = "Walk declares no method twise; did you mean twice?",
    ["Walk.main@1"] = "no instruction of Walk.main starts at 1; the nearest is at 2",
  } do
    it(("at %s is reported as never bound"):format(place), function()
      local vm <close> = open()
      local hook = vm:break_at(place)
      hook.reported = true
      assert.same({ ("the breakpoint at %s never bound: %s"):format(place, why) }, vm:run "Walk".unbound)
      assert.same({ false, why }, { hook:bound() })
    end)
  end

  it("refuses what is no place", function()
    local vm <close> = open()
    for _, place in ipairs { "Walk", "Walk:", "Walk:0", "Walk.java", "Walk.main@", "Walk:99999999999999999999", 5 } do
      assert.error_matches(function() vm:break_at(place) end, "is not a place")
    end
  end)
end)

describe("a frame", function()
  local vm, frame
  before_each(function()
    vm = open()
    vm:start "Walk"
    vm:break_at "Walk.twice@2"
    vm:continue()
    frame = vm:continue().frame
  end)
  after_each(function() vm:close() end)

  it("gives locals by name and by slot, with their types", function()
    local locals = frame.caller.locals
    assert.same({ "walk", 1 << 40, true, 1 }, { locals.name, locals.big, locals.flag, locals.i })
    assert.same({ "walk", 1 << 40 }, { locals[1], locals[2] })
    assert.is_nil(frame.locals.doubled)
    local all = {}
    for name, value in pairs(frame.locals) do all[name] = value end
    assert.same({ n = 1 }, all)
  end)

  it("gives its operands", function()
    assert.same({ 1, 2 }, frame.operands)
    assert.same({ 0 }, frame.caller.operands)
  end)

  it("lets the locals of a caller be assigned", function()
    local locals = frame.caller.locals
    locals.name, locals.flag, locals.i = "ran", false, 2
    assert.equal("ran2false", vm:run().stdout)
  end)

  it("refuses a value of the wrong type and a name that it lacks", function()
    assert.error_matches(function() frame.locals.n = "many" end, "the local n has the type int, and cannot take String")
    assert.error_matches(function() frame.locals.n = 1 << 31 end, "cannot take 2147483648")
    assert.error_matches(function() frame.caller.locals.name = 5 end, "has the type java.lang.String")
    assert.error_matches(function() frame.locals.doubled = 1 end, "has no value at line 4")
    assert.error_matches(function() return frame.locals.m end, 'Walk.twice has no local "m": here it has n')
    assert.error_matches(function() return frame.locals[2] end, "no slot 2")
    assert.error_matches(function() return frame.lines end, 'a frame has no "lines"')
  end)

  it("outlasts a collection and a call", function()
    vm:gc()
    assert.equal(5, vm:call("java.lang.Math", "abs", -5))
    assert.equal("walk", frame.caller.locals.name)
  end)

  it("keeps only its position once its thread has run, and nothing once the VM is closed", function()
    local locals = frame.locals
    vm:continue()
    assert.equal(4, frame.line)
    assert.error_matches(function() return locals.n end, "the frame is stale")
    assert.error_matches(function() return frame.caller end, "the frame is stale")
    vm:close()
    assert.error_matches(function() return frame.line end, "VM is closed")
  end)
end)

describe("stepping", function()
  local function trail(vm, method, count, options)
    local places = {}
    for i = 1, count do places[i] = where(vm[method](vm, options)):gsub("^%a+%.", "") end
    return table.concat(places, " ")
  end

  it("goes into calls, line by line", function()
    local vm <close> = open()
    vm:start "Walk"
    assert.equal("main:9 main:10 main:11 main:12 twice:4 twice:5 main:12 main:11 main:12", trail(vm, "step", 9))
    assert.equal("step", vm.stop.reason)
  end)

  it("goes over calls with next, to the end", function()
    local vm <close> = open()
    vm:start "Walk"
    assert.equal("main:9 main:10 main:11 main:12 main:11 main:12 main:11 main:12 main:11 main:14 main:15",
      trail(vm, "next", 11))
    assert.equal("exit", vm:next().reason)
  end)

  it("gives the result with finish", function()
    local vm <close> = open()
    vm:start "Walk"
    vm:break_at("Walk.twice", function(frame) return frame.locals.n == 2 end)
    vm:continue()
    local stop = vm:finish()
    assert.same({ "Walk.main:12", 4 }, { where(stop), stop.value })
  end)

  it("takes one instruction with stepi", function()
    local vm <close> = open()
    vm:start "Walk"
    local frame = vm:stepi().frame
    assert.same({ 2, { "walk" } }, { frame.pc, frame.operands })
    assert.equal(3, vm:stepi().frame.pc)
  end)

  it("passes over the JDK to a lambda, unless asked", function()
    for jdk, expected in pairs { [false] = "^Shapes.lambda.*:33$", [true] = "^java.lang" } do
      local vm <close> = open()
      vm:start "Shapes"
      vm:break_at "Shapes:32"
      vm:continue()
      assert.matches(expected, where(vm:step { jdk = jdk }))
    end
  end)

  it("follows an exception to its handler", function()
    local vm <close> = open()
    vm:start "Dies"
    vm:step()
    assert.equal("main:52", trail(vm, "next", 1))
  end)

  it("gives way to a breakpoint, and is then forgotten", function()
    local vm <close> = open()
    vm:start "Walk"
    trail(vm, "next", 4)
    local hook = vm:break_at "Walk:5"
    assert.equal("breakpoint", vm:next().reason)
    hook:remove()
    assert.equal("exit", vm:continue().reason)
  end)
end)

describe("a server", function()
  it("is driven by its output, its rest and its clock", function()
    local vm <close> = open()
    vm:start "Server"
    assert.equal("output", vm:continue { output = "Started" }.event.event)
    assert.equal("idle", vm:continue { idle = true }.event.event)
    assert.equal(0, vm:statics "Server".beats)
    vm:advance(3600.5)
    assert.equal(3600, vm:statics "Server".beats)
  end)

  it("lists its threads, and what they wait for", function()
    local vm <close> = open()
    vm:start "Server"
    vm:continue { idle = true }
    local threads = {}
    for _, thread in ipairs(vm:threads()) do threads[thread.name] = thread end
    local main, worker = threads.main, threads.worker
    assert.same({ "sleeping", "sleep", 45 }, { main.state, main.stack[1].method, main.stack[2].line })
    assert.same({ "blocked", "main" }, { worker.state, worker.owner })
    assert.equal(main.locks[1], worker.waits_for)
    assert.equal(main.frame.caller.locals.lock, worker.waits_for)
  end)

  it("steps a thread that is named", function()
    local vm <close> = open()
    vm:start "Server"
    vm:continue { output = "Star" }
    assert.error_matches(function() vm:step { thread = "walker" } end, 'no thread "walker": there are .*worker')
    vm:continue { idle = true }
    local stop = vm:next { thread = "main", jdk = false }
    assert.same({ "step", "main", "Server" }, { stop.reason, stop.thread, stop.frame.class })
  end)

  it("is not given an unknown condition", function()
    local vm <close> = open()
    assert.error_matches(function() vm:continue { idel = true } end, "did you mean idle")
    assert.error_matches(function() vm:advance(-1) end, "expected seconds")
  end)
end)

describe("result.error", function()
  it("is what main died of, with its causes", function()
    local vm <close> = open()
    local died = vm:run "Dies".error
    assert.same({ "java.lang.IllegalStateException", "wrapped" }, { died.class, died.message })
    local top = died.stack[1]
    assert.same({ 1, "Dies", "main", 52, "Walk.java" }, { #died.stack, top.class, top.method, top.line, top.file })
    assert.equal('Cannot store to int array because "numbers" is null', died.cause.message)
    assert.equal("deep", died.cause.stack[1].method)
    assert.is_nil(died.cause.cause)
  end)

  it("has as its cause what a method that was called by reflection threw", function()
    local vm <close> = moonjar.new { java = [[
      public class Mirror {
        public static void main(String[] a) throws Exception {
          Integer.class.getMethod("parseInt", String.class).invoke(null, "x");
        }
      }]] }
    assert.equal("java.lang.NumberFormatException", vm:run "Mirror".error.cause.class)
  end)

  it("is nil after a clean run", function()
    local vm <close> = open()
    assert.is_nil(vm:run "Walk".error)
  end)
end)
