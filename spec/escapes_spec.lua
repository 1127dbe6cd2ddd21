local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local JAVA = [[
  import java.util.*;
  import java.util.concurrent.atomic.*;
  import java.util.function.*;

  public class Cases {
    static class Item { Item next; }
    static class Box { Object value; void set(Object value) { this.value = value; } }
    static class Owner { Item item = new Item(); }
    static class Failure extends RuntimeException { Item item; }
    static class Guarded { synchronized void touch() {} static synchronized void touchClass() {} }

    static Object global;
    static final Object[] slots = new Object[1];
    static final AtomicReference<Object> atomic = new AtomicReference<>();
    static final ThreadLocal<Object> perThread = new ThreadLocal<>();

    static Object same(Object object) { return object; }
    static Item make() { return new Item(); }
    static void fill(Box box) { box.set(new Item()); }
    static void fail() { Failure failure = new Failure(); failure.item = new Item(); throw failure; }
    static Item chain(int n) { Item item = new Item(); if (n > 1) item.next = chain(n - 1); return item; }
    static Box makeBox() { return new Box(); }

    static void passed() { same(new Item()); }
    static void inLocalList() { new ArrayList<>().add(new Item()); }
    static void inConstructor() { new Owner(); }
    static void captured() { Item item = new Item(); Supplier<Item> supplier = () -> item; supplier.get(); }
    static void caughtHere() { try { Failure f = new Failure(); f.item = new Item(); throw f; } catch (Failure e) {} }
    static void returned() { make(); }
    static void inCallersObject() { fill(new Box()); }
    static void inReturnedObject() { makeBox().value = new Item(); }
    static void thrown() { try { fail(); } catch (Failure e) {} }
    static void inStatic() { global = new Item(); global = null; }
    static void inStaticArray() { slots[0] = new Item(); }
    static void beforeItsHolder() { Box box = new Box(); box.set(new Item()); global = box; }
    static void afterItsHolder() { Box box = new Box(); global = box; box.set(new Item()); }
    static void afterCollections() { Box box = new Box(); box.set(new Item()); System.gc(); global = box; }
    static void inCycle() { Item item = new Item(); item.next = item; global = item; }
    static void byArraycopy() { System.arraycopy(new Object[] { new Item() }, 0, slots, 0, 1); }
    static void byVarHandle() { atomic.compareAndSet(atomic.get(), new Item()); }
    static void byReflection() throws Exception { Cases.class.getDeclaredField("global").set(null, new Item()); }
    static void byClone() { global = new Object[] { new Item() }.clone(); }
    static void byLambda() { Item item = new Item(); global = (Supplier<Item>) () -> item; }
    static void byThreadLocal() { perThread.set(new Item()); }
    static void byThread() { Item item = new Item(); new Thread(() -> same(item)).start(); }

    static void lock(boolean shared) throws InterruptedException {
      Guarded guarded = new Guarded();
      Thread other = new Thread(() -> { if (shared) guarded.touch(); });
      other.start();
      other.join();
      synchronized (guarded) { guarded.touch(); }
      Guarded.touchClass();
    }

    public static void main(String[] args) throws Exception {
      for (int i = 0; i < 300; i++) { captured(); thrown(); inLocalList(); byVarHandle(); chain(100); }
      lock(true);
    }
  }]]

local function row_of(vm, class)
  local found = require "pl.tablex".filter(vm:escapes(), function(row) return row.class == class end)
  assert.equal(1, #found)
  return found[1]
end

describe("vm:escapes", function()
  for _, cases in ipairs {
    { "frame", "passed inLocalList inConstructor captured caughtHere" },
    { "thread", "returned inCallersObject inReturnedObject thrown" },
    { "escaped", "inStatic inStaticArray beforeItsHolder afterItsHolder afterCollections inCycle" },
    { "escaped", "byArraycopy byVarHandle byReflection byClone byLambda byThreadLocal byThread" },
  } do
    for method in cases[2]:gmatch "%S+" do
      it(("counts the item of %s under %s"):format(method, cases[1]), function()
        local vm <close> = moonjar.new { java = JAVA, escapes = true }
        for _ = 1, 3 do vm:call("Cases", method) end
        local row = row_of(vm, "Cases$Item")
        assert.same({ 3, 48, 3 }, { row.count, row.bytes, row[cases[1]] })
        assert.equal(3, row.frame + row.thread + row.escaped)
      end)
    end
  end

  it("adds up a line's objects, whatever called it, and prints them", function()
    local vm <close> = moonjar.new { java = JAVA, escapes = true }
    vm:call("Cases", "chain", 5000)
    local row = row_of(vm, "Cases$Item")
    assert.same({ "Cases.chain(Cases.java:21)", "chain", 21, 5000 }, { row.site, row.method, row.line, row.thread })
    assert.matches("80000 +0 +5000 +0 .*Cases$Item +Cases.chain", tostring(vm:escapes()))
  end)

  it("tells the locks that one thread took from those that two did", function()
    local vm <close> = moonjar.new { java = JAVA, escapes = true }
    local function locks(class)
      local row = row_of(vm, class)
      return { row.locks, row.locked, row.shared, row.site ~= nil }
    end
    vm:call("Cases", "lock", false)
    assert.same({ 2, 1, 0, true }, locks "Cases$Guarded")
    vm:call("Cases", "lock", true)
    assert.same({ 5, 2, 1, true }, locks "Cases$Guarded")
    assert.is_false(locks "java.lang.Class"[4])
  end)

  for _, seed in ipairs { 0, 3 } do
    it("changes nothing, and is the same however often the heap is collected, with seed " .. seed, function()
      local function run(escapes, young)
        local vm <close> = moonjar.new { java = JAVA, heap = "8m", young = young, seed = seed, escapes = escapes }
        local result = vm:run "Cases"
        assert.completes(result)
        return { result.ticks, result.fingerprint }, escapes and row_of(vm, "Cases$Failure")
      end
      local watched, failures = run(true, "256k")
      assert.same(run(false, "256k"), watched)
      assert.same(failures, select(2, run(true, "6m")))
      assert.equal(300, failures.thread)
    end)
  end

  it("follows objects that move again and again", function()
    local vm <close> = moonjar.new { java = JAVA, escapes = true, heap = "4m", flags = { "-XX:GCStressInterval=7" } }
    for _ = 1, 50 do vm:call("Cases", "beforeItsHolder") end
    assert.equal(50, row_of(vm, "Cases$Item").escaped)
  end)

  it("names the option that it needs", function()
    local vm <close> = moonjar.new {}
    assert.error_matches(function() vm:escapes() end, "escapes = true")
  end)
end)
