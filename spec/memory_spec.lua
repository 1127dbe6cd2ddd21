-- Questions about memory, and the assertions built on them.
local assert = require "moonjar.assert"
local List = require "pl.List"
local moonjar = require "moonjar"
local paths = require "spec.support.paths"
local process = require "spec.support.process"
local text = require "spec.support.text"

local JAVA = [[
  import java.lang.ref.*;
  import java.nio.ByteBuffer;
  import java.util.*;
  import java.util.zip.Inflater;

  public class Shop {
    static class Item { int price; Item related; byte[] photo = new byte[100]; }
    static class Node { Node left, right; }
    static class Late { static final long[] TABLE = new long[1000]; }
    static List<Object> stock = new ArrayList<>();
    static Map<String, Item> index = new HashMap<>();
    static Item featured;
    static Reference<Item> reference;
    static Node[] roots;
    static int calls;

    static Item make() { return new Item(); }
    static void list(int count) { for (int i = 0; i < count; i++) stock.add(make()); }
    static void feature() { featured = make(); stock.add(featured); index.put("top", featured); }
    static void refer(boolean soft) { reference = soft ? new SoftReference<>(make()) : new WeakReference<>(make()); }
    static int late() { return Late.TABLE.length; }
    static void elsewhere() { new Thread(() -> featured = make()).start(); }
    static void buffer() { stock.add(ByteBuffer.allocateDirect(4096)); }
    static void dropBuffer() { ByteBuffer.allocateDirect(4096); }
    static void inflater() { stock.add(new Inflater()); }

    static void graph(int seed, int size) {
      Random random = new Random(seed);
      Node[] nodes = new Node[size];
      for (int i = 0; i < size; i++) nodes[i] = new Node();
      for (int i = 0; i < size; i++) {
        nodes[i].left = random.nextInt(5) > 0 ? nodes[Math.min(size - 1, i + 1 + random.nextInt(3))] : null;
        nodes[i].right = random.nextInt(3) == 0 ? nodes[random.nextInt(size)] : null;
      }
      roots = new Node[] {nodes[0], nodes[random.nextInt(size)]};
    }

    static Map<Integer, Item> recent = new LinkedHashMap<>() {
      protected boolean removeEldestEntry(Map.Entry<Integer, Item> eldest) { return size() > 5000; }
    };
    static Map<Object, Item> weak = new WeakHashMap<>();
    static StringBuilder log = new StringBuilder();
    static void bounded() { recent.put(calls++, make()); }
    static void cleared() { if (stock.size() == 777) stock.clear(); stock.add(make()); }
    static void weakly() { weak.put(new Object(), make()); }
    static void garbage() { ("call " + calls++).toUpperCase(); }
    static void tiny() { stock.add(new Object()); }
    static void rarely() { if (calls++ % 100 == 0) stock.add(new Object()); }
    static void letter() { log.append("ab"); }
    static void thread() {
      new Thread(java.util.concurrent.locks.LockSupport::park).start();
    }

    static class Loader extends ClassLoader {
      Object make() throws Exception {
        byte[] bytes = Shop.class.getResourceAsStream("Shop$Plugin.class").readAllBytes();
        return defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
      }
    }
    public static class Plugin {}
    static ClassLoader plug(boolean keep) throws Exception {
      Loader loader = new Loader();
      Object plugin = loader.make();
      if (keep) stock.add(plugin);
      return loader;
    }

    static int work() {
      Map<Integer, String> map = new HashMap<>();
      for (int i = 0; i < 1000; i++) map.put(i, Integer.toString(i));
      return map.size();
    }

    static class Base { byte flag; }
    static class Mixed extends Base { long wide; short narrow; Object link; }
    static class Deep extends Mixed { boolean last; double more; }
    record Pair(int left, char right) {}
    static void variety() {
      for (int i = 0; i < 100; i++) {
        stock.addAll(List.of(new Base(), new Mixed(), new Deep(), new Pair(i, 'a'), new Base[i], new Deep[i % 3][i]));
        new Mixed().link = new Pair[i];
      }
    }

    public static void main(String[] args) throws Exception {
      if (args.length > 0 && args[0].equals("histogram")) {
        variety();
        System.out.print(java.lang.management.ManagementFactory.getPlatformMBeanServer().invoke(
            new javax.management.ObjectName("com.sun.management:type=DiagnosticCommand"), "gcClassHistogram",
            new Object[] {null}, new String[] {String[].class.getName()}));
        return;
      }
      if (args.length > 0) {
        com.sun.management.ThreadMXBean bean =
            (com.sun.management.ThreadMXBean) java.lang.management.ManagementFactory.getThreadMXBean();
        work();
        bean.getCurrentThreadAllocatedBytes();
        long start = bean.getCurrentThreadAllocatedBytes();
        work();
        long end = bean.getCurrentThreadAllocatedBytes();
        System.out.print(end - start);
        return;
      }
      for (int i = 0; i < 40_000; i++) { cleared(); weakly(); }
      System.out.println(new Object().hashCode());
    }
  }]]

local ITEM, PHOTO = 24, 120

local function line_of(part)
  return select(2, JAVA:sub(1, JAVA:find(part, 1, true)):gsub("\n", "")) + 1
end

describe("memory", function()
  local vm, shop
  local function call(method, ...) return vm:call("Shop", method, ...) end
  local function repeatedly(method, ...)
    local arguments = table.pack(...)
    return function() call(method, table.unpack(arguments, 1, arguments.n)) end
  end
  local function row_of(rows, class) return List(rows):filter(function(row) return row.class == class end)[1] end

  before_each(function()
    vm = moonjar.new { heap = "32m", java = JAVA }
    shop = vm:statics "Shop"
  end)
  after_each(function() vm:close() end)

  describe("histogram", function()
    it("counts the live objects and not the garbage", function()
      call("list", 30)
      vm:scope(repeatedly "make")
      assert.same({ class = "Shop$Item", count = 30, bytes = 30 * ITEM }, row_of(vm:histogram(), "Shop$Item"))
      assert.equal(30, #vm:instances "Shop$Item")
      assert.equal(30, #vm:instances(vm:class "Shop$Item"))
      assert.same({}, vm:instances "no.Such")
    end)

    it("gives HotSpot's figures, as retained does", function()
      local command = List(paths.oracle()):extend { "-cp", moonjar.compile(JAVA), "Shop", "histogram" }
      call "variety"
      local rows, classes, total = vm:histogram(), 0, 0
      for count, bytes, class in process.check(command).stdout:gmatch "(%d+) +(%d+) +([%[L]*Shop%$[%a]+;?)\n" do
        assert.same({ class = class, count = tonumber(count), bytes = tonumber(bytes) }, row_of(rows, class))
        classes, total = classes + 1, total + bytes
      end
      assert.equal(7, classes)
      local list = shop.stock.elementData
      assert.equal(total, vm:retained(list) - vm:inspect(list).size)
    end)

    it("adds up to what a full collection leaves", function()
      call("list", 500)
      vm:gc "soft"
      vm:gc "soft"
      local rows = vm:histogram()
      assert.equal(vm:memory().heap.used, List(rows):map(function(row) return row.bytes end):reduce "+")
      assert.is_true(rows[1].bytes >= rows[2].bytes)
    end)
  end)

  describe("why", function()
    it("gives each distinct holder, with every field", function()
      call "feature"
      local found = vm:why(shop.featured)
      assert.same({ "featured", "index", "stock" }, List(found):map(function(path) return path[1].name end):sort())
      text.contains("static Shop.stock -> java.util.ArrayList\n  ArrayList.elementData -> java.lang.Object[]\n  [0] ->",
        tostring(found))
      assert.equal(shop.featured, found[3][#found[3]].object)
    end)

    it("gives each of the user's roots that leads to a holder", function()
      call "feature"
      local roots = List(vm:why(shop.featured.photo)):map(function(path) return path[1].name end)
      assert.same({ "featured", "index", "stock" }, roots:sort())
    end)

    it("names the script's own hold, and sees it end", function()
      local item = call "make"
      assert.matches("the script's hold at .*memory_spec.lua:%d+", tostring(vm:why(item)))
      vm:release(item)
      assert.equal(0, #vm:why(item))
    end)

    it("counts a soft reference, and not a weak one", function()
      call("refer", true)
      text.contains("(softly)", tostring(vm:why(shop.reference.referent)))
      call("refer", false)
      text.contains("nothing holds it", tostring(vm:why(shop.reference.referent)))
    end)

    it("refuses what is no object", function()
      text.raises("why: expected a Java object, not 3", function() vm:why(3) end)
    end)
  end)

  describe("retained", function()
    it("leaves out what is shared, and follows an assignment", function()
      call "feature"
      local item = shop.featured
      local shared = vm:retained(shop.index)
      assert.equal(ITEM + PHOTO, vm:retained(item))
      call "cleared"
      vm:call(shop.stock, "clear")
      assert.equal(shared, vm:retained(shop.index))
      shop.featured = nil
      assert.equal(shared + ITEM + PHOTO, vm:retained(shop.index))
    end)

    it("is what becomes unreachable without the object, on random graphs", function()
      local function reachable(without)
        local seen, count = { [without or false] = true }, 0
        local function visit(node)
          if not node or seen[node] then return end
          seen[node], count = true, count + 1
          visit(node.left)
          visit(node.right)
        end
        visit(shop.roots[0])
        visit(shop.roots[1])
        return count
      end
      for seed = 1, 25 do
        call("graph", seed, 40)
        for _, node in ipairs(vm:instances "Shop$Node") do
          assert.equal((reachable() - reachable(node)) * 24, vm:retained(node), "seed " .. seed)
        end
      end
    end)

    it("is in the dominator tree, by class", function()
      call("list", 20000)
      local branch = vm:dominators(5)[1]
      while branch.class ~= "Shop$Item" do branch = branch[1] end
      assert.same({ 20000, 20000 * (ITEM + PHOTO) }, { branch.count, branch.bytes })
    end)
  end)

  describe("measure", function()
    it("is exact, and tells what stays from what does not", function()
      call "feature"
      local measured = vm:measure(function()
        call "make"
        call("list", 2)
      end)
      assert.same({ 3 * (ITEM + PHOTO), 6, 2 * (ITEM + PHOTO) },
        { measured.allocated, measured.objects, measured.retained })
    end)

    it("gives HotSpot's figure", function()
      local command = List(paths.oracle()):extend { "-cp", moonjar.compile(JAVA), "Shop", "measure" }
      assert.equal(tonumber(process.check(command).stdout), vm:measure(repeatedly "work").allocated)
    end)

    it("counts class initialisation apart, and a call's arguments not at all", function()
      local measured = vm:measure(function()
        call "late"
        vm:call(shop.index, "get", "a key")
      end)
      assert.same({ 0, 0 }, { measured.allocated, measured.retained })
      assert.is_true(measured.once.allocated > 8000 and measured.classes >= 1)
    end)

    it("counts other threads, and memory outside the heap", function()
      local measured = vm:measure(function()
        call "elsewhere"
        call "buffer"
        call "inflater"
      end)
      assert.same({ 1, 4096 }, { measured.threads, measured.direct })
      assert.is_true(measured.native > 5000)
      assert.is_truthy(shop.featured)
    end)
  end)

  it("shows the growth between snapshots, and its holder", function()
    local before = vm:snapshot()
    call("list", 1000)
    call "buffer"
    local growth = before:diff(vm:snapshot())
    assert.same({ class = "Shop$Item", count = 1000, bytes = 1000 * ITEM }, row_of(growth, "Shop$Item"))
    assert.same({ 4096, "static Shop.stock" }, { growth.direct, growth.holders[1].holder })
    text.contains("under static Shop.stock", tostring(growth))
  end)

  it("keeps an object's id and site as it moves", function()
    local other <close> = moonjar.new { java = JAVA, sites = "all" }
    local item = other:call("Shop", "make")
    local young = other:inspect(item)
    other:gc "minor"
    assert.same({ "from", 1 }, { other:inspect(item).space, other:inspect(item).age })
    other:gc()
    local old = other:inspect(item)
    assert.same({ "eden", "old", young.id, ITEM }, { young.space, old.space, old.id, old.size })
    assert.same({ "make", line_of "static Item make" }, { old.site[1].method, old.site[1].line })
    assert.same({ "(header)", "price", "related", "photo" }, List(old.layout):map(function(part) return part.name end))
  end)

  it("tells of each object that moves or is freed", function()
    local kept, dropped, events = call "make", call "make", {}
    local kept_id, dropped_id = vm:inspect(kept).id, vm:inspect(dropped).id
    vm:release(dropped)
    for _, kind in ipairs { "move", "free" } do
      vm:on(kind, { class = "Shop$Item" }, function(e) events[#events + 1] = { kind, e.id, e.from, e.to, e.object } end)
    end
    vm:gc "minor"
    vm:gc()
    assert.same({
      { "move", kept_id, "eden", "from", kept }, { "free", dropped_id, "eden" },
      { "move", kept_id, "from", "old", kept },
    }, events)
  end)

  it("finds the owner of each block outside the heap", function()
    call "buffer"
    call "inflater"
    call "dropBuffer"
    local seen = {}
    for _, block in ipairs(vm:blocks()) do
      for _, frame in ipairs(block.site or {}) do
        local kind = ("%s %s %s"):format(frame.method, block.use, block.hold)
        if frame.class == "Shop" then seen[kind] = block.owner or true end
      end
    end
    assert.equal(shop.stock.elementData[0], seen["buffer direct live"])
    assert.equal(shop.stock.elementData[1], seen["inflater library live"])
    assert.is_true(seen["dropBuffer direct garbage"])
    assert.is_nil(seen["inflater library lost"])
  end)

  it("is asked about without changing the run", function()
    local function fingerprint(options, look)
      local other <close> = moonjar.new(options)
      if look then
        other:on("free", { class = "Shop$Node" }, function() end)
        other:on("gc_start", function() tostring(other:explain()) end)
        other:on("gc_end", function()
          other:snapshot()
          for _, list in ipairs(other:instances "java.util.WeakHashMap") do
            assert.is_true(#other:why(list) > 0 and other:retained(list) > 0 and other:inspect(list).id > 0)
          end
        end)
      end
      return other:run("Shop").fingerprint
    end
    assert.equal(fingerprint { heap = "12m", java = JAVA, sites = "none" },
      fingerprint({ heap = "12m", java = JAVA, sites = "all" }, true))
  end)

  describe("allocates_at_most", function()
    it("passes at the exact size, and names the sites one byte below", function()
      assert.allocates_at_most(ITEM + PHOTO, vm, repeatedly "make")
      local message = text.failure(assert.allocates_at_most, ITEM + PHOTO - 1, vm, repeatedly "make")
      text.contains("but it was 144 bytes in 2 objects", message)
      text.contains(("Shop$Item.<init>(Shop.java:%d)  120 bytes"):format(line_of "class Item"), message)
    end)

    it("refuses a bad size", function()
      text.contains('"lots" is not a size', text.failure(assert.allocates_at_most, "lots", vm, print))
    end)
  end)

  describe("no_leak", function()
    for _, method in ipairs { "garbage", "make", "bounded", "cleared", "weakly", "dropBuffer", "elsewhere" } do
      it("passes " .. method, function() assert.no_leak(vm, repeatedly(method)) end)
    end

    it("passes loaders that can be unloaded", function() assert.no_leak(vm, repeatedly("plug", false)) end)

    for _, case in ipairs {
      { "tiny", "heap grew", "static Shop.stock", "java.lang.Object" },
      { "rarely", "heap grew", "static Shop.stock" },
      { "letter", "heap grew", "KB, new in those calls", "static Shop.log" },
      { "buffer", "direct memory grew", "4.0 KB a call", "static Shop.stock" },
      { "inflater", "native memory grew", "java.util.zip.Inflater" },
      { "thread", "the threads grew", "or 1 a call" },
    } do
      it("catches " .. case[1], function()
        local message = text.failure(assert.no_leak, vm, repeatedly(case[1]))
        text.contains(("Shop.%s(Shop.java:"):format(case[1]), message)
        for i = 2, #case do text.contains(case[i], message) end
      end)
    end

    it("catches loaders that are kept", function()
      local message = text.failure(assert.no_leak, vm, repeatedly("plug", true), { area = "metaspace", times = 50 })
      text.contains("loaders of class Shop$Loader", message)
      text.contains("static Shop.stock", message)
    end)

    it("keeps to the area and the calls that it is given", function()
      local calls = 0
      assert.no_leak(vm, function()
        calls = calls + 1
        call "tiny"
      end, { area = "direct", warmup = 3, times = 20 })
      assert.equal(23, calls)
      text.contains("did you mean warmup?", text.failure(assert.no_leak, vm, print, { warmpu = 1 }))
    end)
  end)

  describe("collected", function()
    it("releases the script's hold, clears soft references, and passes the dead", function()
      local item = call "make"
      assert.collected(item)
      assert.collected(item)
      call("refer", true)
      assert.collected(shop.reference.referent)
    end)

    it("blames the script's line for a handle of a closed VM", function()
      local closed = moonjar.new {}
      local object = closed:call("java.lang.Object", "new")
      closed:close()
      assert.matches("memory_spec.lua:%d+: the handle's VM is closed", text.failure(function()
        assert.collected(object)
      end))
    end)

    it("says what pins a loader", function()
      assert.collected(call("plug", false))
      local message = text.failure(assert.collected, call("plug", true))
      text.contains("static Shop.stock", message)
      text.contains("its class -> class Shop$Plugin", message)
    end)
  end)
end)
