-- Rules of the collector that depend on the clock or on threads, and so cannot be compared with a run of HotSpot.
local List = require "pl.List"
local moonjar = require "moonjar"
local stringx = require "pl.stringx"

local KB, MB = 1 << 10, 1 << 20

local JAVA = [[
  import java.lang.ref.*;
  import java.util.*;
  public class Work {
    static Object[] window = {};
    static final List<Object> kept = new ArrayList<>();
    static Reference<Object> reference;
    static int finalized;

    /** Makes arrays of 1K, and holds the latest. */
    static void churn(int count, int held) {
      if (window.length != held) window = new Object[held];
      for (int i = 0; i < count; i++) window[i % held] = new byte[1008];
    }
    static void keep(int size) { kept.add(new byte[size - 16]); }
    static void drop(int size) { Object garbage = new byte[size - 16]; }
    static void work(int part) { for (int i = 0; i < 6000; i++, Thread.yield()) churn(part, 1); }
    static void share(int... parts) throws Exception {
      Thread[] threads = new Thread[parts.length];
      for (int i = 0; i < parts.length; i++) {
        int part = parts[i];
        threads[i] = new Thread(() -> work(part), "part " + part);
        threads[i].start();
      }
      for (Thread thread : threads) thread.join();
    }
    static void newcomer() { new Thread(() -> { drop(16); java.util.concurrent.locks.LockSupport.park(); }).start(); }

    static void soft() { reference = new SoftReference<>(new Object()); }
    static void weak() { reference = new WeakReference<>(new Object()); }
    static void phantom() { reference = new PhantomReference<>(new Object(), null); }
    static void use() { reference.get(); }
    static boolean isCleared() { return reference.refersTo(null); }
    static void mortals() {
      class Mortal { Object other; protected void finalize() { finalized++; } }
      Mortal first = new Mortal(), second = new Mortal();
      first.other = second;
      second.other = first;
    }
  }]]

local function open(flags)
  return moonjar.new { java = JAVA, flags = stringx.split(flags) }
end

---What `vm:memory()` gives after each collection from now on, with the event as `gc`.
local function record(vm)
  local history = List()
  vm:on("gc_end", function(e)
    local memory = vm:memory()
    memory.gc = { kind = e.kind, cause = e.cause, threshold = e.threshold, copied = e.copied, promoted = e.promoted }
    history:append(memory)
  end)
  return history
end

describe("a soft reference", function()
  for _, kind in ipairs { "minor", "full" } do
    it(("outlives its last use by a time for each free megabyte, in %s collections"):format(kind), function()
      local function is_cleared_after(milliseconds, uses)
        local vm <close> = open "-Xms64m -Xmx64m -XX:SoftRefLRUPolicyMSPerMB=100"
        vm:call("Work", "keep", 23 * MB) -- which leaves 40 whole megabytes
        vm:gc()
        vm:call("java.lang.Thread", "sleep", 5000)
        vm:call("Work", "soft")
        vm:gc "minor"
        vm:call("Work", "use")
        vm:call("java.lang.Thread", "sleep", milliseconds)
        vm:gc "minor" -- only a collection moves the references' clock
        if uses then vm:call("Work", "use") end
        vm:gc(kind)
        return vm:call("Work", "isCleared")
      end
      assert.same({ false, true, false },
        { is_cleared_after(3950), is_cleared_after(4050), is_cleared_after(4050, true) })
    end)
  end
end)

describe("a minor collection", function()
  for _, kind in ipairs { "weak", "phantom" } do
    it(("clears a young %s reference"):format(kind), function()
      local vm <close> = open "-Xms64m -Xmx64m"
      vm:call("Work", kind)
      vm:gc "minor"
      assert.is_true(vm:call("Work", "isCleared"))
    end)
  end

  it("has objects that hold each other finalized together, and once", function()
    local vm <close> = open "-Xms64m -Xmx64m"
    vm:call("Work", "mortals")
    for _ = 1, 3 do
      vm:gc "minor"
      vm:settle()
      assert.equal(2, vm:statics "Work".finalized)
    end
  end)
end)

describe("a full collection that allocation causes", function()
  it("leaves dead objects up to MarkSweepDeadRatio of the old generation, but for every fourth", function()
    local function dead_megabytes(ratio)
      local vm <close> = open("-Xms24m -Xmx24m -Xmn4m -XX:PretenureSizeThreshold=1m -XX:MarkSweepDeadRatio=" .. ratio)
      vm:gc()
      local history = record(vm)
      for _ = 1, 2 do
        vm:call("Work", "drop", MB)
        vm:call("Work", "keep", MB)
      end
      while #history < 4 do vm:call("Work", "drop", 8 * MB) end
      return history:map(function(memory) return memory.old.used // MB - 2 end)
    end
    assert.same({ 0, 0, 0, 0 }, dead_megabytes(4))
    assert.same({ 1, 1, 0, 0 }, dead_megabytes(9))
    assert.same({ 2, 2, 0, 0 }, dead_megabytes(11))
  end)
end)

describe("a seed", function()
  it("adds collections, with buffers and without, and seed 0 adds none", function()
    local function causes(seed, flag)
      local vm <close> = moonjar.new { java = JAVA, seed = seed, flags = { "-Xms20m", "-Xmx20m", flag } }
      local history = record(vm)
      vm:call("Work", "churn", 50000, 1)
      return history:map(function(memory) return memory.gc.cause end)
    end
    for _, flag in ipairs { "-XX:+UseTLAB", "-XX:-UseTLAB" } do
      assert.same({ false, true }, { causes(0, flag):contains "Seed", causes(3, flag):contains "Seed" })
    end
  end)
end)

describe("the phases of a full collection", function()
  it("take no time on the virtual clock", function()
    local vm <close> = open "-Xlog:gc*"
    vm:call("java.lang.Thread", "sleep", 1000)
    vm:gc()
    assert.same({ "0.000", "0.000", "0.000", "0.000" }, List(vm:result().stdout:gmatch "Phase %d[^\n]* (%S+)ms"))
  end)
end)

describe("a thread's buffer", function()
  it("is a fiftieth of the part of eden that the thread has been using", function()
    local vm <close> = open "-Xms40m -Xmx40m -Xmn5m"
    local sizes = {}
    vm:on("gc_start", function()
      for _, buffer in ipairs(vm:tlabs()) do
        sizes[buffer.thread] = (sizes[buffer.thread] or List()):append(buffer.size)
      end
    end)
    vm:call("Work", "share", { 2, 8 })
    for _, part in ipairs { 2, 8 } do
      local expected = vm:memory().eden.committed * part / 10 / 50 + KB -- and the object that asked for it
      assert.near(expected, select(2, sizes["part " .. part]:slice(-4):minmax()), expected / 10)
    end
  end)

  it("starts as an equal part among the threads that have been allocating", function()
    local vm <close> = open "-Xms40m -Xmx40m -Xmn5m"
    vm:call("Work", "share", { 2, 2, 2, 2 })
    vm:call("Work", "newcomer")
    vm:settle()
    local size = List(vm:tlabs()):pop().size
    local expected = vm:memory().eden.committed / 4 / 50
    assert.near(expected, size, expected / 10)
  end)

  it("is given up only when at most a 64th is left, and 32 bytes more for each object that has gone outside", function()
    local vm <close> = open "-Xms64m -Xmx64m -XX:TLABSize=64k"
    local function buffer() return List(vm:tlabs()):filter(function(each) return each.size > 0 end)[1] end
    vm:call("Work", "drop", 16)
    vm:gc()
    vm:call("Work", "drop", 16)
    vm:call("Work", "drop", buffer().size - buffer().used - (KB + 5 * 32))
    local before = buffer()
    for _ = 1, 6 do vm:call("Work", "drop", 2 * KB) end
    local after = buffer()
    assert.same({ 5, 1, KB + 5 * 32, 66 * KB },
      { after.outside - before.outside, after.refills - before.refills, after.wasted - before.wasted, after.size })
  end)
end)

describe("Parallel", function()
  local UNIT = 512 * KB

  local function churn(flags, count, held)
    local vm <close> = open("-XX:+UseParallelGC " .. flags)
    local history = record(vm)
    vm:call("Work", "churn", count, held)
    return history
  end

  local function thresholds(history) return history:map(function(memory) return memory.gc.threshold end) end

  it("promotes sooner at each minor collection from the fifth on, while those are the greater cost", function()
    assert.same({ 4, 4, 4, 4, 3, 2, 1, 1 },
      thresholds(churn("-Xms30m -Xmx30m -XX:InitialTenuringThreshold=4", 80000, 10)):slice(1, 8))
  end)

  it("fits the survivor spaces to what survives, up to a third of the young generation", function()
    local function survivor(held) return churn("-Xms200m -Xmx200m -Xmn12m", 250000, held):pop().from.committed end
    assert.equal(UNIT, survivor(10))
    local fitted = survivor(1800)
    assert.is_true(fitted >= 4 * UNIT and fitted <= 6 * UNIT, fitted)
    assert.equal(4 * MB, survivor(6000))
  end)

  it("takes a twentieth off eden at each minor collection while its goal is met", function()
    local vm <close> = open "-XX:+UseParallelGC -Xms100m -Xmx256m -XX:NewSize=8m -XX:GCTimeRatio=19"
    vm:call("Work", "churn", 300000, 3000)
    local history = record(vm)
    vm:call("Work", "churn", 1400000, 1)
    for i = #history - 3, #history do
      local before = history[i - 1].eden.committed
      assert.is_true(before > 20 * UNIT)
      assert.equal(before - before // 20 // UNIT * UNIT, history[i].eden.committed)
    end
  end)

  it("leaves the old generation room for its first size and for what a minor collection promotes", function()
    local history = churn("-Xms12m -Xmx200m -Xmn4m -XX:GCTimeRatio=0", 30000, 30000)
    local full = history:filter(function(memory) return memory.gc.kind == "full" end)[1]
    local room = full.old.committed - full.old.used
    assert.equal("Ergonomics", full.gc.cause)
    assert.is_true(room > 8 * MB + 2 * MB and room < 8 * MB + 6 * MB, room)
    assert.equal(0, full.old.committed % UNIT)
  end)

  it("learns nothing from System.gc()", function()
    local vm <close> = open "-XX:+UseParallelGC -Xms16m -Xmx256m"
    local committed, history = vm:memory().heap.committed, record(vm)
    for _ = 1, 8 do vm:call("java.lang.System", "gc") end
    assert.same({ committed, 7 }, { vm:memory().heap.committed, thresholds(history):pop() })
  end)
end)
