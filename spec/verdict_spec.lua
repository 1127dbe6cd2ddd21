-- The verdict, on faults that people have met in production (spec/faults/) and on plainer ones.
local assert = require "moonjar.assert"
local List = require "pl.List"
local moonjar = require "moonjar"
local paths = require "spec.support.paths"
local process = require "spec.support.process"
local stringx = require "pl.stringx"
local text = require "spec.support.text"

local FOLDER = paths.root .. "/spec/faults/"
local NETTY = { "netty-buffer", "netty-common", "jctools-core" }

-- `names` are parts of the verdict. It must also name the line that the source marks as the culprit.
local FAULTS = {
  { class = "Timeouts", area = "heap", flags = { "-Xmx16m" }, names = { "held by ThreadPoolExecutor.workQueue" } },
  {
    class = "BlockedCache", area = "heap", flags = { "-Xmx16m" }, jars = { "guava" },
    names = { "held by LocalCache$Segment.recencyQueue", "static BlockedCache.cache" },
  },
  {
    class = "Plugins", area = "metaspace", flags = { "-XX:MaxMetaspaceSize=8m" },
    jars = { "jackson-core", "jackson-databind", "jackson-annotations" },
    names = { "Plugins$PluginLoader", "TypeFactory._typeCache", "SerializerCache._sharedMap", "static Plugins.mapper" },
  },
  {
    class = "DirectChurn", area = "direct", flags = { "-XX:+DisableExplicitGC", "-XX:MaxDirectMemorySize=64m" },
    names = { "garbage that waits for a collection. This is no leak.", "DisableExplicitGC" },
  },
  {
    class = "PooledBuffers", area = "direct", flags = { "-XX:MaxDirectMemorySize=96m" }, jars = NETTY,
    names = { "Out of direct memory.", "PoolChunk.memory" },
  },
  {
    class = "PoolPerRequest", area = "threads", flags = { "-XX:MaxRAM=256m", "-Xmx32m" },
    names = { "have not ended", "parked in LinkedBlockingQueue.take" },
  },
  {
    class = "SwallowedInit", area = "heap", flags = { "-Xmx16m" },
    names = {
      "held by static SwallowedInit.uploads", "SwallowedInit$Table.<clinit>(SwallowedInit.java:12)",
      "java.lang.Thread.run", "main died of java.lang.NoClassDefFoundError",
    },
  },
  {
    class = "LostUnlock", area = "stack", flags = {}, is_survived = true,
    names = { "LostUnlock.update(LostUnlock.java:13)", 'ReentrantLock$NonfairSync that thread "main" owns' },
  },
}

local function jar_paths(names)
  return List(names or {}):map(function(name) return ("/usr/share/java/%s.jar"):format(name) end)
end

local function culprit_of(class)
  local number = 0
  for line in io.lines(FOLDER .. class .. ".java") do
    number = number + 1
    if line:find "// culprit" then return ("(%s.java:%d)"):format(class, number) end
  end
end

for _, fault in ipairs(FAULTS) do
  describe("the fault " .. fault.class, function()
    local options = { java = FOLDER .. fault.class .. ".java", classpath = jar_paths(fault.jars), flags = fault.flags }

    it("is named by moonjar explain, told nothing", function()
      local classpath = List { moonjar.compile(options.java, options) }:extend(options.classpath):concat ":"
      local command = List { paths.moonjar, "explain" }:extend(fault.flags):extend { "-cp", classpath, fault.class }
      local verdict = process.run(command).stdout:match "Out of .*"
      for _, name in ipairs(fault.names) do text.contains(name, verdict) end
      text.contains(culprit_of(fault.class), verdict:match "^(.-)\n\n")
      assert.is_true(#stringx.splitlines(verdict) <= 60)
    end)

    it("fails a spec, with the verdict", function()
      local vm <close> = moonjar.new(options)
      local result = vm:run(fault.class)
      assert.runs_out_of(fault.area, result)
      text.contains(fault.names[1], text.failure(assert.completes, result, { allow_oom = fault.is_survived }))
    end)

    it("passes it once fixed", function()
      local vm <close> = moonjar.new(options)
      assert.completes(vm:run(fault.class, "fixed"), { allow_oom = fault.is_survived })
    end)
  end)
end

describe("a program that only waits once its heap is full", function()
  local JAVA = [[
    import java.util.*;
    import java.util.concurrent.*;
    public class Stranded {
      static List<long[]> kept = new LinkedList<>();
      public static void main(String[] args) {
        new ScheduledThreadPoolExecutor(1).schedule(() -> {}, 1, TimeUnit.HOURS);
        while (true) kept.add(new long[8]);
      }
    }]]

  it("gets its verdict from moonjar explain without the wait", function()
    local outcome = process.run { paths.moonjar, "explain", "-Xmx8m", "-cp", moonjar.compile(JAVA), "Stranded" }
    assert.equal(1, outcome.code)
    text.contains("held by static Stranded.kept", outcome.stdout)
    text.contains("only waits", outcome.stderr)
  end)
end)

describe("a Netty server", function()
  local jars = jar_paths(NETTY):extend(jar_paths { "netty-transport", "netty-resolver" })
  for _, fixed in ipairs { false, true } do
    it(fixed and "passes no_leak once it releases" or "is caught losing 256 pooled bytes a request", function()
      local vm <close> = moonjar.new {
        java = FOLDER .. "LeakyServer.java", classpath = jars, flags = { "-Dio.netty.machineId=02:00:00:00:00:01" },
      }
      local server = vm:call("LeakyServer", "new", fixed)
      local function request() assert.equal(7, vm:call(server, "request", 7)) end
      local function gauge() return vm:call("LeakyServer", "outstanding") end
      assert.no_leak(vm, request, { area = "direct" })
      local options = { area = "direct", times = 1000, gauge = gauge }
      if fixed then
        assert.no_leak(vm, request, options)
      else
        assert.matches("the gauge grew by %d+, or 1 a call", text.failure(assert.no_leak, vm, request, options))
      end
    end)
  end
end)

describe("the verdict", function()
  it("names both holders of the loaders when the heap runs out before metaspace", function()
    local jars = jar_paths { "jackson-core", "jackson-databind", "jackson-annotations" }
    local vm <close> = moonjar.new { java = FOLDER .. "Plugins.java", classpath = jars, heap = "12m" }
    local headline = tostring(vm:run "Plugins".verdict):match "^(.-)\n\n"
    for _, words in ipairs { "Out of heap", "class loaders are held by", "._typeCache", "._sharedMap" } do
      text.contains(words, headline)
    end
  end)

  it("blames the collection of many objects, and not the larger array in each", function()
    local vm <close> = moonjar.new { heap = "8m", java = [[
      public class Sheets {
        static class Sheet { Object[] cells = new Object[8000]; { java.util.Arrays.setAll(cells, i -> new Object()); } }
        static java.util.List<Sheet> open = new java.util.ArrayList<>();
        public static void main(String[] args) { while (true) open.add(new Sheet()); }
      }]] }
    text.contains("held by static Sheets.open.", tostring(vm:run "Sheets".verdict))
  end)

  local JAVA = [[
    import java.lang.ref.*;
    import java.util.*;
    import java.util.zip.Inflater;

    class Chain {
      static class Node { Node next; long payload; }
      static Node head;
      public static void main(String[] args) {
        while (true) { Node node = new Node(); node.next = head; head = node; }
      }
    }
    class Nested {
      static class Server { List<String> log = new LinkedList<>(); List<Object> small = new ArrayList<>(); }
      static List<Server> servers = new ArrayList<>(List.of(new Server()));
      public static void main(String[] args) {
        for (int i = 0; ; i++) servers.get(0).log.add("line " + i);
      }
    }
    class Twice {
      static List<byte[]> byAge = new ArrayList<>();
      static Map<Integer, byte[]> byId = new TreeMap<>();
      public static void main(String[] args) {
        for (int i = 0; ; i++) { byte[] data = new byte[4000]; byAge.add(data); byId.put(i, data); }
      }
    }
    class PerThread {
      static ThreadLocal<List<long[]>> scratch = ThreadLocal.withInitial(ArrayList::new);
      public static void main(String[] args) {
        while (true) scratch.get().add(new long[100]);
      }
    }
    class Boxes {
      public static void main(String[] args) {
        Map<Long, String> byTime = new java.util.concurrent.ConcurrentSkipListMap<>();
        for (long i = 0; ; i++) byTime.put(i, "v" + i);
      }
    }
    class Slow {
      byte[] data = new byte[1000];
      protected void finalize() throws Exception { Thread.sleep(1000); }
      public static void main(String[] args) { while (true) new Slow(); }
    }
    class Doubling {
      static StringBuilder log = new StringBuilder();
      public static void main(String[] args) { while (true) log.append("another line of the log"); }
    }
    class Huge { public static void main(String[] args) { System.out.println(new long[1 << 28].length); } }
    class Quiet { public static void main(String[] args) {} }
    class Much {
      static List<Inflater> inflaters = new ArrayList<>();
      static SoftReference<byte[]> image = new SoftReference<>(new byte[3 << 20]);
      public static void main(String[] args) {
        for (int i = 0; i < 400; i++) inflaters.add(new Inflater());
      }
    }
    class Partly {
      byte[] first = new byte[1000], second = new byte[1000], third = new byte[1000];
      SoftReference<byte[]> spare = new SoftReference<>(new byte[1200]);
      static List<Partly> all = new ArrayList<>();
      public static void main(String[] args) { while (all.size() < 1500) all.add(new Partly()); }
    }
    class Named {
      public static void main(String[] args) {
        Thread.currentThread().setName("a\nb\033[2J");
        Chain.main(args);
      }
    }]]

  local CASES = {
    { "folds a chain of the user's own nodes", "Chain", "held by static Chain.head", ".java:9)" },
    { "blames the inner collection that grows", "Nested", "held by Nested$Server.log", "static Nested.servers" },
    { "names both holders of shared objects", "Twice", "static Twice.byAge", "static Twice.byId" },
    { "leads through a thread's locals", "PerThread", "Thread.threadLocals", 'live thread ("main")' },
    { "is not misled by the JDK's shared boxes", "Boxes", "held by local byTime in Boxes.main.\nThey were" },
    { "tells a backlog of finalizers", "Slow", "waits for its finalizers", "Slow.<init>" },
    { "blames an array that doubles", "Doubling", "held by static Doubling.log" },
    { "blames one request that is too large", "Huge", "One request asked for 2.0 GB", "Huge.main" },
    { "finds nothing in a small program", "Quiet", "No shortage, and no area holds much." },
    { "reports every area that holds much", "Much", "static Much.inflaters", "static Much.image", "only softly held" },
    { "does not call memory soft for the sake of a small part", "Partly", "objects: held by static Partly.all" },
    { "keeps a thread's name from steering the terminal", "Named", [[a\x0ab\x1b[2J]] },
  }
  for _, case in ipairs(CASES) do
    it(case[1], function()
      local vm <close> = moonjar.new { heap = "12m", java = JAVA }
      vm:run(case[2])
      local verdict = tostring(vm:explain())
      for i = 3, #case do text.contains(case[i], verdict) end
    end)
  end

  it("is data that outlives the VM", function()
    local vm = moonjar.new { heap = "12m", java = JAVA }
    local verdict = vm:run("Chain").verdict
    vm:close()
    local finding = verdict.sections[1].findings[1]
    assert.same({ "heap", "Chain$Node", "head", 9 },
      { verdict.area, finding.classes[1].class, finding.paths[1][1].name, finding.sites[1].frame.line })
  end)

  it("speaks of the present when asked to", function()
    local vm <close> = moonjar.new { heap = "12m", java = JAVA }
    vm:run "Huge"
    text.contains("No shortage", tostring(vm:explain { now = true }))
  end)
end)
