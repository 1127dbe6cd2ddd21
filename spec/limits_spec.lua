local assert = require "moonjar.assert"
local moonjar = require "moonjar"
local tablex = require "pl.tablex"

local JAVA = [[
  import java.nio.ByteBuffer;
  import java.util.*;
  public class Take {
    static final List<Object> kept = new ArrayList<>(1000);
    static sun.misc.Unsafe unsafe() throws Exception {
      java.lang.reflect.Field field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
      field.setAccessible(true);
      return (sun.misc.Unsafe) field.get(null);
    }
    static sun.misc.Unsafe unsafe;
    static byte[] code;
    static class Small {}
    static class Loader extends ClassLoader { Object define() { return defineClass(null, code, 0, code.length); } }
    static void prepare() throws Exception {
      unsafe = unsafe();
      code = Take.class.getResourceAsStream("Take$Small.class").readAllBytes();
    }
    static void heap() { kept.add(new byte[100_000]); }
    static void direct() { kept.add(ByteBuffer.allocateDirect(100_000)); }
    static void metaspace() { kept.add(new Loader().define()); }
    static void stack() { Thread.currentThread(); }
    static void threads() {
      Thread thread = new Thread(java.util.concurrent.locks.LockSupport::park);
      thread.setDaemon(true);
      thread.start();
    }
    static void ram() { unsafe.allocateMemory(1 << 20); }
    static int deeper() { return deeper() + 1; }
    static Object one(String text, int[] numbers) { return new Object(); }
    public static void main(String[] args) throws Exception {
      Thread thread = new Thread(() -> { if (args.length > 0) deeper(); else while (true) heap(); }, "filler");
      thread.start();
      thread.join();
    }
    static void classes(int count) { while (count-- > 0) metaspace(); }
    static long charged(int count, boolean collects) {
      var threads = (com.sun.management.ThreadMXBean) java.lang.management.ManagementFactory.getThreadMXBean();
      long before = threads.getCurrentThreadAllocatedBytes();
      for (; count > 0; count--) if (new byte[104].length > 0 && collects) System.gc();
      return threads.getCurrentThreadAllocatedBytes() - before;
    }
  }]]

local function open(options)
  local vm = moonjar.new(tablex.union({ java = JAVA, heap = "16m", stdout = false }, options or {}))
  vm:call("Take", "prepare")
  return vm
end

---The calls that succeed before one fails, and the failure.
local function until_failure(vm, method)
  for count = 0, 999 do
    local ok, problem = pcall(vm.call, vm, "Take", method)
    if not ok then return count, problem end
  end
  error "nothing failed"
end

local function run_thread(vm)
  local thread = vm:call("java.lang.Thread", "new")
  vm:call(thread, "start")
  vm:call(thread, "join")
  vm:settle()
end

describe("result.oom", function()
  it("has the thread and the stack of the first shortage", function()
    local vm <close> = open()
    local oom = vm:run "Take".oom
    assert.same({ "heap", "filler", "heap", 18 }, { oom.area, oom.thread, oom.stack[1].method, oom.stack[1].line })
  end)

  it("has the whole of a stack that overflowed", function()
    local vm <close> = open()
    local stack = vm:run("Take", "deep").oom.stack
    assert.is_true(#stack > 5000)
    assert.same({ "deeper", "run" }, { stack[1].method, stack[#stack].method })
  end)
end)

describe("the machine's RAM", function()
  local function outside_heap(vm)
    local memory = vm:memory()
    return memory.ram.used - memory.heap.committed - memory.to.committed
  end

  it("is charged malloc's price for a native block, and gets all of it back", function()
    local vm <close> = open()
    local unsafe = vm:statics "Take".unsafe
    vm:call(unsafe, "freeMemory", vm:call(unsafe, "allocateMemory", 1))
    local before = outside_heap(vm)
    for size, price in pairs { [1] = 32, [24] = 32, [25] = 48, [100000] = 100016 } do
      local address = vm:call(unsafe, "allocateMemory", size)
      assert.equal(before + price, outside_heap(vm))
      vm:call(unsafe, "freeMemory", address)
      assert.equal(before, outside_heap(vm))
    end
  end)

  for _, area in ipairs { "heap", "metaspace", "direct", "threads", "ram" } do
    it(("is all that %s can grow into"):format(area), function()
      local vm <close> = open { heap = "64m", flags = { "-Xms8m" } }
      vm:call("Take", area)
      local ram = vm:memory().ram.used + moonjar.bytes "2m"
      vm:limit { ram = ram }
      assert.equal("java.lang.OutOfMemoryError", select(2, until_failure(vm, area)).class)
      local memory = vm:memory()
      local parts = memory.heap.committed + memory.to.committed + memory.metaspace.committed
        + memory.native.committed + memory.stacks.committed
      assert.equal(memory.ram.used, parts)
      assert.is_true(ram - moonjar.bytes "1m" < parts and parts <= ram)
    end)
  end

  it("gets back the stack of a thread that has ended", function()
    local vm <close> = open()
    run_thread(vm)
    local after_one = outside_heap(vm)
    run_thread(vm)
    assert.equal(after_one, outside_heap(vm))
  end)

  it("gets back what the heap shrinks by, and remembers the heap's peak", function()
    local vm <close> = open { heap = "64m", flags = { "-Xms4m" } }
    local function collected()
      for _ = 1, 5 do vm:gc() end
      return vm:memory().heap, outside_heap(vm)
    end
    for _ = 1, 200 do vm:call("Take", "heap") end
    local full, outside = collected()
    vm:call(vm:statics "Take".kept, "clear")
    local empty, outside_later = collected()
    assert.is_true(empty.committed < full.committed // 2)
    assert.equal(outside, outside_later)
    assert.near(full.used, vm:result().peak.heap, 100000)
  end)

  it("gets back the metaspace of classes that are unloaded", function()
    local vm <close> = open()
    local function fill_and_empty()
      vm:scope(function() for _ = 1, 300 do vm:call("Take", "metaspace") end end)
      local full = outside_heap(vm)
      vm:call(vm:statics "Take".kept, "clear")
      vm:gc()
      return full, outside_heap(vm)
    end
    local full, empty = fill_and_empty()
    assert.is_true(full > empty + 300 * 1024)
    assert.same({ full, empty }, { fill_and_empty() })
  end)
end)

describe("the accounts:", function()
  it("class space runs out at its own limit, whatever metaspace's is", function()
    local vm <close> = open { heap = "64m", flags = { "-XX:CompressedClassSpaceSize=16m" } }
    local ok, problem = pcall(vm.call, vm, "Take", "classes", 10000)
    assert.same({ false, "Compressed class space" }, { ok, problem.message })
    assert.equal(moonjar.bytes "16m", vm:memory().class_space.committed)
  end)

  it("a thread is charged what it allocates, however many collections close its buffer", function()
    local vm <close> = open()
    vm:call("Take", "charged", 1, true)
    for _, collects in ipairs { false, true } do
      assert.equal(5 * (16 + 104), vm:call("Take", "charged", 5, collects))
    end
  end)

  it("the limit on threads counts exactly those that are alive", function()
    local vm <close> = open()
    run_thread(vm)
    vm:limit { threads = 20 }
    for _ = 1, 30 do run_thread(vm) end
    until_failure(vm, "threads")
    assert.equal(20, #vm:threads())
  end)
end)

describe("vm:fail", function()
  for area, method in pairs {
    heap = "heap", direct = "direct", metaspace = "metaspace", native = "ram", threads = "threads", stack = "stack",
  } do
    it(("fails the chosen requests for %s, and no others"):format(area), function()
      local vm <close> = open()
      vm:call("Take", method)
      vm:fail { area = area, after = 3, times = 2 }
      local count, problem = until_failure(vm, method)
      assert.same({ 3, area }, { count, vm:result().oom.area })
      assert.equal(area == "stack" and "java.lang.StackOverflowError" or "java.lang.OutOfMemoryError", problem.class)
      assert.equal(0, (until_failure(vm, method)))
      assert.has_no.errors(function() vm:call("Take", method) end)
    end)
  end

  it("does not count what vm:call makes of its arguments", function()
    local vm <close> = open()
    vm:call("Take", "one", nil, nil)
    vm:fail { area = "heap", after = 1 }
    vm:call("Take", "one", "text", { 1 })
    assert.has_error(function() vm:call("Take", "one", "text", { 1 }) end)
    assert.equal("one", vm:result().oom.stack[1].method)
  end)

  it("refuses a bad plan", function()
    local vm <close> = moonjar.new {}
    assert.error_matches(function() vm:fail { area = "haep" } end, "did you mean heap")
    assert.error_matches(function() vm:fail {} end, "needs an area")
    assert.error_matches(function() vm:fail { area = "heap", after = -1 } end, "after: expected a whole number")
  end)
end)

describe("vm:limit", function()
  for name, case in pairs {
    heap = { low = "6m", high = "32m", area = "heap" },
    direct = { low = "1m", high = "4m", area = "direct" },
    metaspace = { low = "1m", high = "3m", area = "metaspace" },
    threads = { low = 10, high = 30, area = "threads" },
    ram = { low = "32m", high = "64m", area = "native" },
  } do
    it(("lowers %s, and raising it at the shortage lets the request through"):format(name), function()
      local vm <close>, raised = open(), 0
      vm:limit { [name] = case.low }
      local before = until_failure(vm, name)
      assert.equal(case.area, vm:result().oom.area)
      vm:on("oom", function()
        raised = raised + 1
        vm:limit { [name] = case.high }
      end)
      assert.is_true(until_failure(vm, name) > before and before > 0)
      assert.equal(2, raised)
    end)
  end

  it("raised at the first shortage withdraws it, unless the request fails again", function()
    local function shortage_after(limits, ...)
      local vm <close> = open()
      vm:limit { heap = "4m", metaspace = "64m" }
      local hook
      hook = vm:on("oom", function()
        hook:remove()
        vm:limit(limits)
      end)
      for _ = 1, 50 do pcall(vm.call, vm, "Take", ...) end
      local result = vm:result()
      assert.equal(result.oom == nil, result.verdict == nil)
      return result.oom and result.oom.area
    end
    assert.is_nil(shortage_after({ heap = "16m" }, "heap"))
    assert.equal("heap", shortage_after({ heap = "4m" }, "heap"))
    assert.equal("heap", shortage_after({ metaspace = "128m" }, "heap"))
    assert.equal("stack", shortage_after({ heap = "16m" }, "deeper"))
  end)

  it("below what is in use makes the next request collect and then fail", function()
    local vm <close>, collections = open(), 0
    for _ = 1, 80 do vm:call("Take", "heap") end
    vm:on("gc_end", function() collections = collections + 1 end)
    vm:limit { heap = "4m" }
    assert.equal(0, collections)
    assert.equal(0, (until_failure(vm, "heap")))
    assert.is_true(collections > 0)
    vm:call(vm:statics "Take".kept, "clear")
    vm:call("Take", "heap")
    assert.is_true(vm:memory().heap.committed <= moonjar.bytes "4m")
  end)

  it("moves to eden what no longer fits the old generation", function()
    local vm <close> = open { heap = "32m" }
    for _ = 1, 70 do vm:call("Take", "heap") end
    vm:limit { heap = "9m" }
    vm:call("Take", "heap")
    local memory = vm:memory()
    assert.is_true(memory.heap.committed <= moonjar.bytes "9m" and memory.heap.used > memory.old.committed)
    assert.equal(100000, #vm:call(vm:statics "Take".kept, "get", 69))
  end)

  it("below what is in use clears the soft references that are not in use first", function()
    local vm <close> = open { heap = "32m" }
    local function soft(size)
      return vm:scope(function()
        return vm:call("java.lang.ref.SoftReference", "new", vm:call("java.nio.ByteBuffer", "allocate", size))
      end)
    end
    local stale, fresh = soft(12 << 20), soft(1000)
    vm:call("java.lang.Thread", "sleep", 100)
    vm:gc()
    vm:scope(function() vm:call(fresh, "get") end)
    vm:limit { heap = "8m" }
    vm:call("Take", "heap")
    assert.same({ false, true }, { stale.referent ~= nil, fresh.referent ~= nil })
  end)

  it("refuses what it cannot do", function()
    local vm <close> = moonjar.new {}
    assert.error_matches(function() vm:limit { heap = "100g" } end, "heap can be at most")
    assert.error_matches(function() vm:limit { stack = "1m" } end, 'limit takes no "stack"')
    assert.error_matches(function() vm:limit { heap = "20x" } end, "is not a size")
  end)
end)
