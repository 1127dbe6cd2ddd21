local assert = require "moonjar.assert"
local moonjar = require "moonjar"
local Sandbox = require "spec.support.sandbox"
local text = require "spec.support.text"

local JAVA = [[
  import java.nio.ByteBuffer;
  import java.nio.file.*;
  import java.util.*;

  class Need {
    static int down(int depth) { return depth == 0 ? 0 : down(depth - 1) + 1; }
    public static void main(String[] args) throws Exception {
      List<Object> kept = new ArrayList<>();
      Files.writeString(Path.of("runs"), "x", StandardOpenOption.CREATE_NEW);
      switch (args[0]) {
        case "heap": for (int i = 0; i < 900; i++) kept.add(new byte[10_000]); break;
        case "direct", "native": for (int i = 0; i < 5; i++) kept.add(ByteBuffer.allocateDirect(1_000_001)); break;
        case "stack": down(5000); break;
        case "threads":
          for (int i = 0; i < 7; i++) {
            Thread thread = new Thread(java.util.concurrent.locks.LockSupport::park);
            thread.setDaemon(true);
            thread.start();
          }
          break;
        case "metaspace":
          for (int i = 0; i < 100; i++) kept.add(java.lang.reflect.Proxy.getProxyClass(new ClassLoader() {}));
          break;
        default: while (true) kept.add(new byte[100_000]);
      }
    }
  }

  /** The race comes after a long and uneven stretch of work, where a switch at a random tick would miss it. */
  class Late {
    static int count;
    static void work(int rounds) {
      for (int i = 0; i < rounds; i++) Math.abs(i);
      count++;
    }
    public static void main(String[] args) throws Exception {
      Thread other = new Thread(() -> work(30_000));
      other.start();
      work(7_000);
      other.join();
      System.exit(count == 2 ? 0 : 1);
    }
  }]]

describe("moonjar.min_limit", function()
  local sandbox
  setup(function() sandbox = Sandbox.new() end)
  teardown(function() sandbox:remove() end)

  local function run(area, option, value)
    os.remove(sandbox:path "runs")
    local options = { java = JAVA, cwd = sandbox.root, heap = "16m" }
    if option then options[option] = value end
    local vm <close> = moonjar.new(options)
    if not option then vm:limit { threads = value } end
    return vm:run("Need", area)
  end

  for _, case in ipairs {
    { "heap", "heap", 2 << 20 }, { "direct", "direct", 1 }, { "metaspace", "metaspace", 64 << 10 },
    { "stack", "stack", 4 << 10 }, { "native", "ram", 64 << 10 }, { "threads", nil, 1 },
  } do
    local area, option, step = table.unpack(case, 1, 3)
    it("finds the least limit on " .. area .. ", and its trials write no real file", function()
      os.remove(sandbox:path "runs")
      local options = { java = JAVA, cwd = sandbox.root, heap = "16m" }
      local least, peak, result = moonjar.min_limit(area, options, "Need", area)
      assert.is_nil(io.open(sandbox:path "runs"))
      assert.is_true(peak > 0 and peak <= least)
      assert.completes(result)
      assert.completes(run(area, option, least))
      assert.is_not.completes(run(area, option, least - step))
    end)
  end

  it("finds room for an array that only the old generation can take, and counts it as live", function()
    local java = "class Big { public static void main(String[] args) { new byte[50 << 20].hashCode(); } }"
    local least, live = moonjar.min_heap({ java = java }, "Big")
    assert.same({ 76, 50 }, { least >> 20, live >> 20 })
    local _, why = moonjar.min_heap({ java = java, heap = "64m" }, "Big")
    text.contains("even with a limit of 64.0 MB: it ran out", why)
  end)

  it("finds a heap for a program that counts on a soft reference", function()
    local java = [[class Soft {
      public static void main(String[] args) {
        var soft = new java.lang.ref.SoftReference<>(new byte[5 << 20]);
        for (int i = 0; i < 3_000_000; i++) Integer.toString(i);
        System.exit(soft.get() == null ? 1 : 0);
      }
    }]]
    local least = assert(moonjar.min_heap({ java = java }, "Soft"))
    for heap, code in pairs { [least] = 0, [least - (2 << 20)] = 1 } do
      local vm <close> = moonjar.new { java = java, heap = heap }
      assert.equal(code, vm:run "Soft".exit_code)
    end
  end)

  it("does not count what a finalizer would take after the end", function()
    local least, live = moonjar.min_heap({ java = [[class Greedy {
      protected void finalize() { new byte[30 << 20].hashCode(); }
      public static void main(String[] args) { new Greedy(); }
    }]] }, "Greedy")
    assert.same({ 2, 0 }, { least >> 20, live >> 20 })
  end)

  it("gives the peak of a brief recursion, and of the threads of a program that starts none", function()
    local java = [[class Brief {
      static int down(int depth) { return depth == 0 ? 0 : down(depth - 1) + 1; }
      public static void main(String[] args) { down(3000); }
    }]]
    local stack, deepest = moonjar.min_limit("stack", { java = java }, "Brief")
    assert.is_true(deepest <= stack and deepest >= stack - (4 << 10))
    local threads, most = moonjar.min_limit("threads", { java = java }, "Brief")
    assert.equal(threads, most)
  end)

  it("refuses input that only one trial could read, and a limit in an @argfile", function()
    sandbox:write("options", "-Xmx64m")
    sandbox:write("once.lua", [[
      local java = "class Read { public static void main(String[] a) throws Exception { System.in.readAllBytes(); } }"
      for _, options in ipairs {
        { stdin = io.lines() }, { stdin = io.popen "echo a":lines() }, { stdin = function() return io.read(9) end },
        { stdin = { file = "/dev/stdin" } }, { flags = { "@options" } },
      } do
        options.java = java
        print(select(2, pcall(require "moonjar".min_heap, options, "Read")))
      end]])
    local outcome = sandbox:run({ "sh", "-c", 'echo a | "$0" once.lua', require "spec.support.paths".moonjar }, {})
    assert.equal(3, select(2, outcome.stdout:gsub("cannot read the script's standard input or pipes", "")))
    text.contains("/dev/stdin can be read only once", outcome.stdout)
    text.contains("an @argfile has -Xmx64m", outcome.stdout)
  end)

  it("gives the notice for a flag once, and not for each trial", function()
    sandbox:write("notice.lua", [[
      local java = "class Idle { public static void main(String[] args) {} }"
      require "moonjar".min_heap({ java = java, flags = { "-XX:+UseG1GC" } }, "Idle")]])
    assert.equal(1, select(2, sandbox:moonjar { "notice.lua" }.stderr:gsub("UseG1GC", "")))
  end)

  it("gives one answer for any number of jobs, even where more room hurts", function()
    sandbox:write("least.lua", [[
      print(require "moonjar".min_heap({ java = "Fussy.java" }, "Fussy") >> 20)]])
    sandbox:write("Fussy.java", [[class Fussy {
      public static void main(String[] args) {
        long megabytes = Runtime.getRuntime().maxMemory() >> 20;
        byte[][] kept = new byte[megabytes < 4 ? 0 : 1100][];
        for (int i = 0; i < kept.length; i++) kept[i] = new byte[10_000];
      }
    }]])
    for _, count in ipairs { "1", "2", "7" } do
      assert.equal("12\n", sandbox:moonjar { "--jobs", count, "least.lua" }.stdout)
    end
  end)

  it("says why when no limit is enough, and raises a script's mistake", function()
    os.remove(sandbox:path "runs")
    local least, why = moonjar.min_heap({ java = JAVA, cwd = sandbox.root, heap = "8m" }, "Need", "leak")
    assert.is_nil(least)
    text.contains("does not complete even with a limit of 8.0 MB: it ran out of heap", why)
    text.raises("Could not find or load main class Nede", function() moonjar.min_heap({ java = JAVA }, "Nede") end)
    text.raises("is not an area", function() moonjar.min_limit("disk", {}, "Need") end)
  end)
end)

describe("moonjar.search", function()
  it("finds a late race with the same first seed for any number of jobs", function()
    local seed, result = moonjar.search({ java = JAVA }, "Late", { seeds = 200, jobs = 1 })
    assert.equal(1, result.exit_code)
    assert.equal(seed, (moonjar.search({ java = JAVA }, "Late", { seeds = 200, jobs = 4 })))
    assert.equal(seed, (moonjar.search({ java = JAVA }, "Late", { seeds = 200, shard = (seed - 1) % 3 + 1 .. "/3" })))
    assert.is_nil(moonjar.search({ java = JAVA }, "Late", { seeds = seed, shard = seed % 3 + 1 .. "/3" }))

    local watched <close> = moonjar.new { java = JAVA, seed = seed }
    watched:on("instruction", { class = "Late" }, function() end)
    assert.equal(result.fingerprint, watched:run("Late").fingerprint)
  end)

  it("names a bad option", function()
    text.raises("did you mean seeds", function() moonjar.search({}, "Late", { seed = 5 }) end)
    text.raises("jobs: expected a whole number above zero", function() moonjar.search({}, "Late", { jobs = 0 }) end)
  end)
end)

describe("--shard and --jobs", function()
  it("give each spec to exactly one shard", function()
    local sandbox <close> = Sandbox.new { ["spec/a_spec.lua"] = [[
      for i = 1, 12 do it("case " .. i, function() io.stderr:write(i, " ") end) end]] }
    local seen = require "pl.List"()
    for part = 1, 3 do
      local outcome = sandbox:moonjar { "spec", "--shard", part .. "/3", "--jobs=1" }
      assert.equal(0, outcome.code)
      assert.is_true(#outcome.stderr > 0)
      for number in outcome.stderr:gmatch "%d+" do seen:append(tonumber(number)) end
    end
    assert.same(seen.range(1, 12), seen:sort())
  end)

  it("divide a script's sweep, and refuse bad values", function()
    local sandbox <close> = Sandbox.new { ["a.lua"] = [[
      local vm = require "moonjar".new {}
      local function run() for _ = 1, 5 do vm:call("java.lang.Object", "new") end end
      print(vm:sweep { run = run }.trials)]] }
    assert.equal("2\n", sandbox:moonjar { "--jobs", "2", "--shard", "2/2", "a.lua" }.stdout)
    text.contains("--shard: expected K/N", sandbox:moonjar { "--shard", "0/2", "a.lua" }.stderr)
    text.contains("--jobs: expected a number", sandbox:moonjar { "--jobs", "many", "a.lua" }.stderr)
  end)
end)
