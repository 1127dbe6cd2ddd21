-- What has no exact counterpart to compare with: Parallel's adaptive sizes, the free list, PermGen and the buffers.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"
local List = require "pl.List"

local PROGRAMS = [[
  import java.lang.management.*;
  import java.util.*;

  class Churn {
    public static void main(String[] args) {
      Object[] window = new Object[2000];
      for (int i = 0; i < 600_000; i++) window[i % window.length] = new byte[200];
    }
  }

  class Leak {
    public static void main(String[] args) {
      Map<Integer, String> map = new HashMap<>();
      for (int i = 0; ; i++) map.put(i, "v".concat(Integer.toString(i)));
    }
  }

  class Links {
    public static void main(String[] args) {
      List<Integer> list = new LinkedList<>();
      for (int i = 0; ; i++) list.add(i);
    }
  }

  class Fragments {
    static byte[][] blocks = new byte[64][];

    public static void main(String[] args) {
      for (int i = 0; i < blocks.length; i++) blocks[i] = new byte[200_000];
      for (int i = 0; i < blocks.length; i += 2) blocks[i] = null;
      System.gc();
      blocks[0] = new byte[args[0].equals("large") ? 4_000_000 : 150_000];
    }
  }

  class Shuffle {
    Shuffle next;
    long[] data;

    public static void main(String[] args) {
      Random random = new Random(7);
      Shuffle[] slots = new Shuffle[6000];
      long sum = 0;
      for (int i = 0; i < 120_000; i++) {
        Shuffle node = new Shuffle();
        node.data = new long[1 + random.nextInt(i % 50 == 0 ? 900 : 40)];
        Arrays.fill(node.data, i);
        int slot = random.nextInt(slots.length);
        Shuffle old = slots[slot];
        if (old != null) sum = sum * 31 + old.data[old.data.length - 1] + (old.next == null ? 0 : old.next.data[0]);
        if (old != null && i % 3 == 0) old.next = node; else slots[slot] = node;
      }
      System.out.println(sum);
    }
  }

  class Proxies {
    public static void main(String[] args) {
      for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) System.out.println(pool.getName());
      List<Object> held = new ArrayList<>();
      while (true) held.add(java.lang.reflect.Proxy.getProxyClass(new ClassLoader() {}, Runnable.class));
    }
  }
]]

local function open(flags)
  return moonjar.new { java = PROGRAMS, flags = require "pl.stringx".split(flags) }
end

local function run(flags, ...)
  local vm <close> = open(flags)
  return vm:run(...)
end

describe("the tenuring threshold", function()
  it("is how often an object is copied before it is promoted", function()
    for _, threshold in ipairs { 0, 1, 3 } do
      local vm <close> = moonjar.new { heap = "64m", flags = { "-XX:MaxTenuringThreshold=" .. threshold } }
      local object, copies = vm:call("java.lang.Object", "new"), -1
      repeat
        vm:gc "minor"
        copies = copies + 1
      until vm:inspect(object).space == "old" or copies > 16
      assert.equal(threshold, copies)
    end
  end)
end)

describe("Parallel's policy", function()
  local function eden_sizes(flags)
    local vm <close> = open("-XX:+UseParallelGC -Xms16m -Xmx256m " .. flags)
    local sizes = List()
    vm:on("gc_end", function() sizes:append(vm:memory().eden.committed >> 20) end)
    assert.completes(vm:run "Churn")
    return sizes
  end

  it("doubles eden at every second collection while they take too long, as HotSpot does", function()
    assert.same({ 4, 8, 8, 16, 16, 32 }, eden_sizes "":slice(1, 6))
  end)

  it("does not grow eden if the goal is met, or if it is told not to adapt", function()
    assert.equal(4, select(2, eden_sizes "-XX:GCTimeRatio=0":minmax()))
    assert.same({ 4, 4 }, { eden_sizes "-XX:-UseAdaptiveSizePolicy":minmax() })
  end)

  it("gives up on a slow leak at the overhead limit, in the same way each time", function()
    local result = run("-XX:+UseParallelGC -Xmx8m", "Leak")
    assert.equal("GC overhead limit exceeded", result.oom.message)
    assert.equal(result.fingerprint, run("-XX:+UseParallelGC -Xmx8m", "Leak").fingerprint)
  end)

  it("reaches that limit with small objects and no garbage, as HotSpot does", function()
    assert.equal("GC overhead limit exceeded", run("-XX:+UseParallelGC -Xmx8m", "Links").oom.message)
  end)

  it("runs out of heap space without that limit, as Serial does", function()
    assert.equal("Java heap space", run("-XX:+UseParallelGC -XX:-UseGCOverheadLimit -Xmx6m", "Leak").oom.message)
    assert.equal("Java heap space", run("-Xmx6m", "Leak").oom.message)
  end)

  it("logs under its own names", function()
    local log = run("-XX:+UseParallelGC -Xmx16m -XX:+PrintGCDetails", "Churn").stdout
    assert.matches("Using Parallel.*PSYoungGen: .*ParOldGen: .*object space", log)
  end)
end)

describe("a free-list old generation", function()
  local SIZES = "-Xms16m -Xmx16m -Xmn1m -XX:PretenureSizeThreshold=100k "

  it("fails a request that compaction meets, though its holes add up to more", function()
    assert.completes(run(SIZES, "Fragments", "large"))
    local vm <close> = open(SIZES .. "-XX:+UseFreeListOldGen")
    assert.runs_out_of("heap", vm:run("Fragments", "large"))
    local total, old = 0, vm:memory().old
    for _, hole in ipairs(vm:holes()) do
      assert.is_true(hole.size < 4000000)
      total = total + hole.size
    end
    assert.is_true(total > 8000000)
    assert.equal(old.committed - old.used, total)
  end)

  it("fits a smaller object into a hole", function()
    local vm <close> = open(SIZES .. "-XX:+UseFreeListOldGen")
    assert.completes(vm:run("Fragments", "small"))
    assert.is_true(List(vm:holes()):map(function(hole) return hole.size end):contains(200016 - 150016))
  end)

  local expected
  for _, flags in ipairs {
    "-XX:+UseFreeListOldGen", "-XX:+UseFreeListOldGen -XX:GCStressInterval=1999", "-XX:+UseParallelGC",
    "-XX:+UseFreeListOldGen -XX:+UseParallelGC -XX:GCStressInterval=1999",
  } do
    it("keeps every object whole under " .. flags, function()
      expected = expected or run("-Xmx256m", "Shuffle").stdout
      assert.matches("^%-?%d+\n$", expected)
      assert.equal(expected, run("-Xms6m -Xmx6m -XX:MaxTenuringThreshold=1 " .. flags, "Shuffle").stdout)
    end)
  end
end)

describe("a permanent generation", function()
  it("ends in PermGen space at its maximum", function()
    local result = run("-XX:PermSize=1m -XX:MaxPermSize=2m -Xlog:gc*", "Proxies")
    assert.runs_out_of("metaspace", result)
    assert.equal("PermGen space", result.oom.message)
    assert.equal(2 << 20, result.oom.memory.metaspace.committed)
    assert.matches("\nPerm Gen\n.*Pause Full %(Permanent Generation Full%).* Perm: %d+K", result.stdout)
    assert.not_matches("Metaspace", result.stdout)
  end)
end)

describe("vm:tlabs", function()
  local function main_buffer(flags)
    local vm <close> = open("-Xms20m -Xmx20m " .. flags)
    local buffer
    vm:on("gc_start", function() buffer = vm:tlabs()[1] end)
    assert.completes(vm:run "Churn")
    assert.equal("main", buffer.thread)
    return buffer
  end

  it("counts a thread's refills and what they waste", function()
    local buffer = main_buffer "-XX:TLABSize=64k"
    assert.near(buffer.allocated / (64 << 10), buffer.refills, buffer.refills / 20)
    assert.is_true(buffer.wasted > 0 and buffer.wasted < buffer.allocated / 64)
    assert.is_true(buffer.used <= buffer.size)
  end)

  it("shows every object going outside when there are no buffers", function()
    local buffer = main_buffer "-XX:-UseTLAB"
    assert.same({ 0, 0 }, { buffer.size, buffer.refills })
    assert.is_true(buffer.outside > 500000)
  end)
end)
