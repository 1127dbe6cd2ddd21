-- The accounts beside a model of them, while memory of every kind is taken and given back in a seeded order.
local List = require "pl.List"
local moonjar = require "moonjar"
local paths = require "spec.support.paths"
local process = require "spec.support.process"
local stringx = require "pl.stringx"
local utils = require "pl.utils"

local KB, MB = 1 << 10, 1 << 20

local JAVA = [[
  import java.nio.ByteBuffer;
  import java.util.*;
  import java.util.concurrent.locks.LockSupport;
  public class Books extends ClassLoader {
    static final Object[] held = new Object[100];
    static final long[] addresses = new long[held.length];
    static sun.misc.Unsafe unsafe;
    static byte[] code;
    static class Small {}
    static void prepare() throws Exception {
      java.lang.reflect.Field field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
      field.setAccessible(true);
      unsafe = (sun.misc.Unsafe) field.get(null);
      code = Books.class.getResourceAsStream("Books$Small.class").readAllBytes();
    }
    static void heap(int slot, int size) { held[slot] = new byte[size]; }
    static void direct(int slot, int size) { held[slot] = ByteBuffer.allocateDirect(size); }
    static void block(int slot, int size) { addresses[slot] = unsafe.allocateMemory(size); }
    static void classes(int slot, int count) {
      Object[] classes = new Object[count];
      for (int i = 0; i < count; i++) classes[i] = new Books().defineClass(null, code, 0, code.length);
      held[slot] = classes;
    }
    static void thread(int slot, int stack) {
      Thread thread = new Thread(null, () -> { while (!Thread.interrupted()) LockSupport.park(); }, "parked", stack);
      thread.start();
      held[slot] = thread;
    }
    static void release(int slot) throws Exception {
      if (held[slot] instanceof Thread thread) {
        thread.interrupt();
        thread.join();
      }
      unsafe.freeMemory(addresses[slot]);
      held[slot] = null;
      addresses[slot] = 0;
    }
    static int descend(int depth) {
      if (depth == 0) LockSupport.park();
      return depth == 0 ? 0 : descend(depth - 1) + 1;
    }
    static void deep(int depth) { new Thread(() -> descend(depth)).start(); }
  }]]

local function open(flags)
  local vm = moonjar.new { java = JAVA, flags = stringx.split(flags) }
  vm:call("Books", "prepare")
  return vm
end

local function round_up(size, unit) return (size + unit - 1) // unit * unit end

local function settled(vm)
  vm:gc()
  vm:settle()
  return vm:memory()
end

local function assert_balanced(memory)
  local heap = memory.eden.committed + memory.from.committed + memory.old.committed
  assert.equal(memory.heap.committed, heap)
  assert.equal(memory.heap.used, memory.eden.used + memory.from.used + memory.old.used)
  assert.equal(memory.ram.used,
    heap + memory.to.committed + memory.metaspace.committed + memory.native.committed + memory.stacks.committed)
  for name, space in pairs(memory) do
    assert.is_true(space.used <= space.committed and space.committed <= (space.max or math.huge), name)
  end
end

describe("the accounts follow a model, balance, and remember their peaks, with", function()
  local CLASS = 6 * KB -- the two chunks that a loader starts with

  ---For each way to take memory, a size and what that adds to the accounts.
  local WAYS = {
    { "heap", function() return math.random(400 * KB), {} end },
    { "classes", function() local count = math.random(40); return count, { metaspace = count * CLASS } end },
    { "thread", function()
      local size = math.random(200 * KB, 2 * MB)
      return size, { stacks = round_up(size, 4 * KB) }
    end },
    { "block", function() local size = 8 * math.random(100000); return size, { native = size } end },
    { "direct", function() local size = 8 * math.random(10000); return size, { native = size, direct = size } end },
  }

  local function figures(memory)
    return {
      native = memory.native.used, direct = memory.direct.used, stacks = memory.stacks.committed,
      metaspace = memory.metaspace.committed,
    }
  end

  for _, flags in ipairs { "-Xms4m -Xmx48m", "-Xms4m -Xmx48m -XX:+UseParallelGC" } do
    it(flags, function()
      math.randomseed(1)
      local vm <close> = open(flags)
      for _, way in ipairs(WAYS) do -- so that the classes that they need are loaded
        vm:call("Books", way[1], 0, 1)
        vm:call("Books", "release", 0)
      end
      local start = settled(vm)
      local model, slots, peak = figures(start), {}, vm:result().peak
      local function add(amounts, sign)
        for name, amount in pairs(amounts or {}) do model[name] = model[name] + sign * amount end
      end
      local function release(slot)
        vm:call("Books", "release", slot)
        add(slots[slot], -1)
        slots[slot] = nil
        settled(vm)
      end

      for _ = 1, 100 do
        local slot, way = math.random(0, 39), WAYS[math.random(#WAYS)]
        release(slot)
        local size
        size, slots[slot] = way[2]()
        vm:call("Books", way[1], slot, size)
        add(slots[slot], 1)
        local memory = vm:memory()
        assert_balanced(memory)
        for name, figure in pairs(figures(memory)) do
          assert.near(model[name], figure, name == "metaspace" and 128 * KB or 0, name)
        end
        for area, used in pairs {
          native = model.native, direct = model.direct, threads = model.stacks, metaspace = memory.metaspace.used,
        } do
          peak[area] = math.max(peak[area], used)
          assert.equal(peak[area], vm:result().peak[area], area)
        end
      end
      for slot = 0, 39 do release(slot) end
      assert.same({ start.metaspace, start.class_space }, { vm:memory().metaspace, vm:memory().class_space })
    end)
  end
end)

describe("a heap whose limit moves", function()
  it("stays within it, holds as much as one that began with it, and stays in balance", function()
    local function fill(vm)
      local count = 0
      while pcall(vm.call, vm, "Books", "heap", count, 400 * KB) do count = count + 1 end
      assert_balanced(vm:memory())
      for slot = 2, count do vm:call("Books", "release", slot) end
      return count
    end
    local vm <close> = open "-Xms24m -Xmx24m"
    for _, megabytes in ipairs { 12, 30, 6, 36, 18 } do
      local fresh <close> = open(("-Xmx%dm"):format(megabytes))
      vm:limit { heap = megabytes * MB }
      assert.near(fill(fresh), fill(vm), 1)
      local memory, expected = vm:memory(), fresh:memory()
      for _, space in ipairs { "eden", "from", "old" } do
        assert.near(expected[space].max, memory[space].max, 64 * KB)
      end
    end
  end)

  it("shrinks at once, with no collection, if all that it holds can stay where it is", function()
    local vm <close>, collections = open "-Xms48m -Xmx48m", 0
    vm:call("Books", "heap", 0, MB)
    vm:on("gc_end", function() collections = collections + 1 end)
    vm:limit { heap = "24m" }
    assert_balanced(vm:memory())
    vm:call("Books", "heap", 1, MB)
    assert.same({ 24 * MB, 0 }, { vm:memory().heap.committed + vm:memory().to.committed, collections })
  end)

  it("clears even the soft references in use to meet it, and then collects no more", function()
    local vm <close>, collections = open "-Xmx48m", 0
    local soft = vm:scope(function()
      return vm:call("java.lang.ref.SoftReference", "new", vm:call("java.nio.ByteBuffer", "allocate", 12 * MB))
    end)
    vm:limit { heap = "8m" }
    vm:call("Books", "heap", 0, KB)
    assert.is_nil(soft.referent)
    vm:on("gc_end", function() collections = collections + 1 end)
    vm:call("Books", "heap", 1, 400 * KB)
    assert.equal(0, collections)
  end)

  it("splits what it holds between the generations if it must, and then collects no more", function()
    local vm <close>, collections = open "-Xmx48m", 0
    for slot = 0, 16 do vm:call("Books", "heap", slot, 400 * KB) end
    vm:limit { heap = "9m" }
    vm:call("Books", "heap", 17, KB)
    vm:on("gc_end", function() collections = collections + 1 end)
    vm:call("Books", "heap", 18, 100 * KB)
    assert_balanced(vm:memory())
    assert.same({ true, 0 }, { vm:memory().eden.used > MB, collections })
  end)

  it("keeps its size and its balance while what it holds cannot fit", function()
    local vm <close> = open "-Xms48m -Xmx48m"
    for slot = 0, 39 do vm:call("Books", "heap", slot, 400 * KB) end
    vm:limit { heap = "9m" }
    assert.has_error(function() vm:call("Books", "heap", 40, KB) end)
    assert.is_true(vm:memory().old.committed > 40 * 400 * KB)
  end)

  it("can be raised as far as its refusal says, and no further", function()
    for _, flags in ipairs { "-Xmx30m", "-Xmx30m -Xmn28m", "-Xmx30m -XX:NewRatio=20 -XX:SurvivorRatio=1" } do
      local vm <close> = open(flags)
      local most = tonumber(select(2, pcall(vm.limit, vm, { heap = "100g" })):match "at most (%d+)m")
      assert.has_error(function() vm:limit { heap = (most + 1) * MB } end)
      vm:limit { heap = most * MB }
      -- The spaces share 28 GB of addresses, and the old generation must have room for the young on top of its own.
      local memory = vm:memory()
      local addresses = memory.heap.max + 3 * memory.to.max + memory.eden.max + memory.from.max
      assert.is_true(addresses > 14 << 30 and addresses <= 28 << 30, flags)
    end
  end)
end)

describe("the stacks' account", function()
  it("has the bytes of the frames of every thread", function()
    local vm <close> = open ""
    local used = List { 100, 100, 200, 300 }:map(function(depth)
      local before = vm:memory().stacks.used
      vm:call("Books", "deep", depth)
      vm:settle()
      return vm:memory().stacks.used - before
    end)
    local frame = 96 -- in HotSpot's interpreter, with one local
    assert.is_true(used[2] > 100 * frame)
    assert.same({ 100 * frame, 100 * frame }, { used[3] - used[2], used[4] - used[3] })
  end)
end)

describe("on the real machine", function()
  it("stacks and native memory together stop within half of its memory, and leave the heap its own", function()
    local classes = moonjar.compile "robustness/Greedy.java"
    local output = process.check { paths.moonjar, "run", "-Xms4m", "-Xmx128m", "-cp", classes, "Greedy" }.stdout
    local blocks, stacks = table.unpack(List { output:match "got (%d+) (%d+)" }:map(tonumber))
    local total = tonumber(utils.readfile "/proc/meminfo":match "MemTotal:%s*(%d+)") * KB
    assert.is_true(blocks > 0 and stacks > 0 and blocks + stacks <= total / 2, output)
  end)
end)
