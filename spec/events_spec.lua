local assert = require "moonjar.assert"
local moonjar = require "moonjar"
local tablex = require "pl.tablex"

local JAVA = [[
  import java.nio.ByteBuffer;
  import java.util.*;
  public class Busy {
    static class Node { Node next; long weight; }
    static class Leaf extends Node {}
    static class Late { static int count = 5; }
    static int add(int a, int b) { return a + b; }
    static void fail() { throw new IllegalStateException("no"); }
    public static void main(String[] args) throws Exception {
      Node first = new Node(), second = new Leaf();
      first.next = second;
      second.weight = add(2, 3) + Late.count++;
      double[] numbers = new double[200_000];
      numbers[7] = 1.5;
      try { Busy.class.getDeclaredMethod("fail").invoke(null); } catch (Exception e) {}
      Thread helper = new Thread(() -> add(1, 1), "helper");
      helper.start();
      helper.join();
      ByteBuffer.allocateDirect(12344);
      System.gc();
      Map<Object, String> map = new HashMap<>();
      for (int i = 0; i < 20; i++) map.put(new Object(), "v" + i);
      System.out.print(map.values());
    }
  }]]

local function open(options)
  return moonjar.new(tablex.union({ java = JAVA, heap = "16m" }, options or {}))
end

---What `read` makes of each event from the top of main on.
local function collect(event, filter, read)
  local vm <close>, seen = open(), {}
  vm:start "Busy"
  vm:on(event, filter, function(e) seen[#seen + 1] = read(e) end)
  assert.completes(vm:run())
  return seen
end

local function parts(...)
  local keys = { ... }
  return function(e)
    return table.concat(tablex.imap(function(key) return tostring(e[key]) end, keys), " ")
  end
end

describe("an event", function()
  for _, case in ipairs {
    { "alloc", { class = "Busy$????" }, parts("class", "size", "frame", "thread"),
      { "Busy$Node 24 Busy.main:10 main", "Busy$Leaf 24 Busy.main:10 main" } },
    { "alloc", { class = "Busy$Node", subclasses = true }, parts "object", { "<Busy$Node>", "<Busy$Leaf>" } },
    { "alloc", { min_size = "1m" }, parts("class", "size"), { "[D 1600016" } },
    { "alloc", { class = "double[]", within = "Busy" }, parts "object", { "<[D of length 200000>" } },
    { "class_load", { class = "Busy$L*" }, parts "object", { "<class Busy$Late>" } },
    { "enter", { class = "Busy", method = "add" }, function(e) return e.frame.locals.a end, { 2, 1 } },
    { "enter", { class = "Busy", thread = "help*" }, parts "method", { "lambda$main$0", "add" } },
    { "exit", { class = "Busy", thread = "main" }, parts("method", "value", "object"),
      { "add 5 nil", "fail nil <java.lang.IllegalStateException>", "main nil nil" } },
    { "instruction", { class = "Busy", method = "add", thread = "main" }, parts "opcode",
      { "iload_0", "iload_1", "iadd", "ireturn" } },
    { "field_write", { class = "Busy$Node" }, parts("field", "object", "old", "new"),
      { "next <Busy$Node> nil <Busy$Leaf>", "weight <Busy$Leaf> 0 10" } },
    { "field_write", { class = "Busy*", field = "count" }, parts("class", "old", "new"),
      { "Busy$Late 0 5", "Busy$Late 5 6" } },
    { "field_read", { class = "Busy$Late" }, parts("field", "value"), { "count 5" } },
    { "array_write", { class = "[D" }, parts("index", "old", "new", "frame"), { "7 0.0 1.5 Busy.main:14" } },
    { "throw", { class = "*.IllegalState*" }, parts("message", "frame", "caught"), { "no Busy.fail:8 true" } },
    { "thread_start", { thread = "helper" }, parts "class", { "java.lang.Thread" } },
    { "thread_end", {}, parts "thread", { "helper", "main" } },
    { "native_alloc", { min_size = 12344, max_size = 12344 }, parts "size", { "12344" } },
    { "gc_start", {}, parts("kind", "cause"), { "full System.gc()" } },
    { "gc_end", {}, function(e) return e.after < e.before end, { true } },
  } do
    local event, filter, read, expected = table.unpack(case)
    it(("%s tells %s"):format(event, expected[1]), function()
      assert.same(expected, collect(event, filter, read))
    end)
  end

  it("tells of the writes that calls make, and changes nothing", function()
    local java = [[
      import java.lang.invoke.*;
      import java.util.Arrays;
      import java.util.concurrent.atomic.*;
      public class Sly {
        static long total;
        volatile int count; byte left = 7, right = 8; String name;
        public static void main(String[] args) throws Exception {
          Sly sly = new Sly();
          var lookup = MethodHandles.lookup();
          VarHandle count = lookup.findVarHandle(Sly.class, "count", int.class);
          count.compareAndSet(sly, 5, 6);
          count.compareAndSet(sly, 0, 1);
          count.getAndAdd(sly, -3);
          AtomicIntegerFieldUpdater.newUpdater(Sly.class, "count").getAndSet(sly, 4);
          lookup.findVarHandle(Sly.class, "right", byte.class).compareAndSet(sly, (byte) 8, (byte) -9);
          Sly.class.getDeclaredField("name").set(sly, "x");
          Sly.class.getDeclaredField("total").setLong(null, 1L << 40);
          double[] row = {1, 2, 3};
          System.arraycopy(row, 0, row, 1, 2);
          try { System.arraycopy(row, 0, row, 2, 2); } catch (IndexOutOfBoundsException e) {}
          for (int i = 3; i <= 4; i++) Arrays.fill(row, 2, 3, i);
          java.lang.reflect.Array.set(row, 0, 5);
          MethodHandles.arrayElementVarHandle(double[].class).setVolatile(row, 1, 6.0);
          System.out.print(Arrays.toString(row) + sly.count + sly.right);
        }
      }]]
    local vm <close>, seen = moonjar.new { java = java }, {}
    local plain <close> = moonjar.new { java = java }
    local function note(e) seen[#seen + 1] = ("%s %s>%s"):format(e.field or e.index, e.old, e.new) end
    vm:on("field_write", { class = "Sly" }, note)
    vm:on("array_write", { class = "double[]" }, note)
    assert.equal(plain:run "Sly".fingerprint, vm:run "Sly".fingerprint)
    assert.same({
      "left 0>7", "right 0>8", "count 0>1", "count 1>-2", "count -2>4", "right 8>-9", "name nil>x",
      "total 0>1099511627776", "0 0.0>1.0", "1 0.0>2.0", "2 0.0>3.0", "1 2.0>1.0", "2 3.0>2.0", "2 2.0>3.0",
      "2 3.0>4.0", "0 1.0>5.0", "1 1.0>6.0",
    }, seen)
  end)

  it("tells of the writes of method handles, native code and bulk copies, and changes nothing", function()
    local java = [[
      import java.io.*;
      import java.lang.invoke.*;
      import java.nio.*;
      public class Sly {
        static long total;
        String name;
        static void handles(Sly sly, short[] row) throws Throwable {
          var lookup = MethodHandles.lookup();
          lookup.findSetter(Sly.class, "name", String.class).invokeExact(sly, "x");
          lookup.findStaticSetter(Sly.class, "total", long.class).invokeExact(9L);
          lookup.findVarHandle(Sly.class, "name", String.class).set(sly, "y");
          MethodHandles.arrayElementSetter(short[].class).invokeExact(row, 1, (short) 7);
        }
        static void bulk(short[] row) throws Exception {
          ByteBuffer direct = ByteBuffer.allocateDirect(8).putLong(0, 0x0001000200030004L);
          direct.asShortBuffer().get(row);
          direct.order(ByteOrder.LITTLE_ENDIAN).asShortBuffer().get(row);
          var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
          field.setAccessible(true);
          ((sun.misc.Unsafe) field.get(null)).setMemory(row, 22, 2, (byte) -1);
        }
        public static void main(String[] args) throws Throwable {
          short[] row = new short[4];
          handles(new Sly(), row);
          bulk(row);
          try (var in = new FileInputStream("/dev/zero")) { in.read(new byte[] {4, 5, 6, 7}, 1, 2); }
          System.out.print(java.util.Arrays.toString(row));
        }
      }]]
    local vm <close>, seen = moonjar.new { java = java }, {}
    local plain <close> = moonjar.new { java = java }
    local function note(e)
      seen[#seen + 1] = ("%s: %s %s>%s"):format(e.frame.method, e.field or e.index, e.old, e.new)
    end
    vm:start "Sly"
    vm:on("field_write", { class = "Sly" }, note)
    vm:on("array_write", { class = "short[]", max_size = 24 }, note)
    vm:on("array_write", { method = "readBytes", max_size = 24 }, note)
    vm:on("field_write", { method = "open0", field = "append" }, note)
    assert.equal(plain:run "Sly".fingerprint, vm:run().fingerprint)
    assert.same({
      "handles: name nil>x", "handles: total 0>9", "set: name x>y", "setElementS: 1 0>7",
      "copySwapMemory: 0 0>1", "copySwapMemory: 1 7>2", "copySwapMemory: 2 0>3", "copySwapMemory: 3 0>4",
      "copyMemory: 0 1>256", "copyMemory: 1 2>512", "copyMemory: 2 3>768", "copyMemory: 3 4>1024",
      "setMemory: 3 1024>-1", "open0: append false>false", "readBytes: 1 5>0", "readBytes: 2 6>0",
    }, seen)
  end)

  it("lets a handler collect in the middle of a write by native code", function()
    local vm <close>, heard = moonjar.new {}, 0
    local stream = vm:call("java.io.FileInputStream", "new", "/dev/zero")
    local bytes = vm:call("java.nio.ByteBuffer", "allocate", 4)
    vm:call(bytes, "putInt", 0, 0x61626364)
    vm:on("array_write", { method = "readBytes" }, function()
      heard = heard + 1
      vm:gc()
    end)
    vm:call(stream, "read", bytes.hb, 1, 2)
    assert.same({ 2, 0x61000064 }, { heard, vm:call(bytes, "getInt") })
  end)

  it("tells of writes by a VarHandle that was made before the hook", function()
    local vm <close>, seen = moonjar.new {}, {}
    local flag = vm:call("java.util.concurrent.atomic.AtomicReference", "new", "old")
    vm:call(flag, "compareAndSet", nil, "never")
    vm:on("field_write", { object = flag, field = "value" }, function(e)
      seen[#seen + 1] = e.old .. ">" .. e.new
      vm:gc()
    end)
    assert.equal("old", vm:call(flag, "getAndSet", "new"))
    assert.same({ "old>new", "new" }, { seen[1], flag.value, seen[2] })
  end)

  it("can be asked for about one object or one value", function()
    local vm <close>, seen = open(), {}
    vm:start "Busy"
    local locals = vm:next().frame.locals
    vm:on("field_write", { object = locals.second }, function(e) seen[#seen + 1] = "to " .. e.field end)
    vm:on("field_write", { value = locals.second }, function(e) seen[#seen + 1] = "of " .. e.field end)
    vm:gc()
    vm:run()
    assert.same({ "of next", "to weight" }, seen)
  end)

  it("stops when a handler returns true, after every handler has heard it", function()
    local vm <close>, heard = open(), false
    vm:start "Busy"
    vm:on("alloc", { class = "[D" }, function() return true end)
    vm:on("alloc", { min_size = "1m" }, function() heard = true end)
    local stop = vm:continue()
    assert.same({ "event", "[D", 13, true }, { stop.reason, stop.event.class, stop.frame.line, heard })
    assert.equal(14, vm:next().frame.line)
  end)

  it("leaves the VM usable when a handler raises or yields", function()
    local vm <close> = open()
    vm:on("enter", { class = "Busy", method = "add" }, function(e)
      if e.thread == "main" then error "mistake" end
      coroutine.yield(e.thread)
    end)
    assert.error_matches(function() vm:run "Busy" end, "mistake")
    local run = coroutine.wrap(function() return vm:run() end)
    assert.equal("helper", run())
    assert.completes(run())
  end)

  it("is refused when it is unknown, or its filter is", function()
    local vm <close> = open()
    assert.error_matches(function() vm:on("aloc", print) end, 'there is no event "aloc"; did you mean alloc')
    assert.error_matches(function() vm:on("alloc", { clas = "x" }, print) end, "did you mean class")
    assert.error_matches(function() vm:on("gc_end", { field = "x" }, print) end, 'gc_end takes no "field"')
    assert.error_matches(function() vm:on("alloc", { min_size = "1x" }, print) end, "is not a size")
    assert.error_matches(function() vm:on("alloc", {}) end, "expected a function")
    vm:close()
    assert.error_matches(function() vm:on("alloc", print) end, "the VM is closed")
  end)
end)

describe("looking", function()
  local function summary(result)
    return { result.ticks, result.fingerprint, result.stdout }
  end

  local function look(e)
    local frame = e.frame
    if not frame then return end
    for _ in pairs(frame.locals) do end
    return frame.operands and frame.caller and false
  end

  for _, seed in ipairs { 0, 7 } do
    it(("changes nothing, with seed %d"):format(seed), function()
      local plain <close> = open { seed = seed }
      local vm <close> = open { seed = seed }
      local rare = "alloc gc_start gc_end class_load native_alloc native_free thread_start thread_end throw"
      for event in rare:gmatch "%S+" do vm:on(event, look) end
      for event in ("enter exit instruction field_read field_write array_write"):gmatch "%S+" do
        vm:on(event, { within = "Busy*" }, look)
        vm:on(event, { thread = "helper" }, look)
      end
      vm:start "Busy"
      repeat
        vm:threads()
        local stop = vm:step()
      until stop.result
      assert.same(summary(plain:run "Busy"), summary(vm:result()))
    end)
  end
end)
