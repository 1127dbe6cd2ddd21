local assert = require "moonjar.assert"
local List = require "pl.List"
local moonjar = require "moonjar"
local paths = require "spec.support.paths"
local process = require "spec.support.process"
local Sandbox = require "spec.support.sandbox"
local text = require "spec.support.text"
local utils = require "pl.utils"

local JAVA = [[
  import java.io.*;
  import java.lang.reflect.Proxy;
  import java.net.*;
  import java.nio.*;
  import java.nio.file.*;
  import java.util.*;
  import java.util.concurrent.locks.*;

  class Disk {
    static Writer log;
    static InputStream input;
    static void open() throws Exception { log = new FileWriter("log", true); input = new FileInputStream("data"); }
    static void write(String line) throws Exception { log.write(line); log.flush(); }
    static int next() throws Exception { return input.read(); }
    static String read(String name) throws Exception { return Files.readString(Path.of(name)); }
    static String list(String name) { return String.join(" ", new File(name).list()); }
    static void rearrange() throws Exception {
      Files.createDirectories(Path.of("new/deep"));
      Files.move(Path.of("old"), Path.of("new/deep/moved"));
      Files.writeString(Path.of("link"), "through the link");
      Files.delete(Path.of("doomed"));
    }
    static String real(String name) throws Exception { return Path.of(name).toRealPath().toString(); }
    static Object listen() throws Exception { return new ServerSocket(0, 1, InetAddress.getLoopbackAddress()); }
    static Process start() throws Exception { return new ProcessBuilder("cat").start(); }
  }

  class Bank {
    static int balance = 10, entries;
    static final ReentrantLock lock = new ReentrantLock();
    static final List<Object> journal = new ArrayList<>();
    static Object make(String area) throws Exception {
      switch (area) {
        case "heap": return new byte[100];
        case "direct":
        case "native": return ByteBuffer.allocateDirect(100);
        case "threads": Thread thread = new Thread(); thread.start(); thread.join(); return thread;
        case "metaspace": return Proxy.newProxyInstance(new ClassLoader() {}, new Class<?>[0], (a, b, c) -> null);
        default: return area.length();
      }
    }
    static void pay(String area, int times) throws Exception {
      for (int i = 0; i < times; i++) {
        balance--;
        make(area);
        entries++;
      }
    }
    static void check() { if (balance + entries != 10) throw new IllegalStateException("unbalanced"); }
    static void persist() { while (true) try { journal.add(new Object()); return; } catch (OutOfMemoryError again) {} }
    static void lockAndLose() throws Exception {
      Thread worker = new Thread(() -> { lock.lock(); journal.add(new long[1]); lock.unlock(); });
      worker.start();
      worker.join();
    }
    static void take() { lock.lock(); lock.unlock(); }
  }]]

describe("vm:branch", function()
  it("returns plain values from a copy, and leaves the original as it was", function()
    local printed = {}
    local vm <close> = moonjar.new { java = JAVA, stdout = function(data) printed[#printed + 1] = data end }
    local list = vm:call("java.util.ArrayList", "new")
    local before = vm:result()
    local size, nothing, mixed, output = vm:branch(function()
      vm:call(list, "add", "x")
      vm:call(vm:statics("java.lang.System").out, "print", "in the branch")
      local loop = { 1, 2.0, "\0\255\n", [true] = math.mininteger }
      loop.loop = loop
      return vm:call(list, "size"), nil, loop, vm:result().stdout
    end)
    assert.same({ 1, nil, "in the branch" }, { size, nothing, output })
    assert.same({ "integer", "float", "\0\255\n", math.mininteger },
      { math.type(mixed[1]), math.type(mixed[2]), mixed[3], mixed[true] })
    assert.equal(mixed, mixed.loop)
    assert.same({ before, {} }, { vm:result(), printed })
    assert.equal(0, vm:call(list, "size"))
  end)

  it("raises what the copy raised, and names what cannot come back", function()
    local vm <close> = moonjar.new {}
    local _, problem = pcall(vm.branch, vm, function() vm:call("java.lang.Integer", "parseInt", "x") end)
    assert.equal("java.lang.NumberFormatException", problem.class)
    text.contains("For input string", tostring(problem))
    assert.error_matches(function() vm:branch(function() return vm:call("java.lang.Object", "new") end) end,
      "only plain values, not <java.lang.Object>")
    text.raises("the branch exited with code 3", function() vm:branch(function() os.exit(3) end) end)
    text.raises("expected a function", function() vm:branch() end)
    assert.equal(7, vm:call("java.lang.Math", "abs", -7))
  end)

  it("gives each copy its own files and its own place in them", function()
    local sandbox <close> = Sandbox.new { data = "abc", log = "", doomed = "", target = "real", ["old/inner"] = "kept" }
    process.check { "ln", "-s", sandbox:path "target", sandbox:path "link" }
    local vm <close> = moonjar.new { java = JAVA, cwd = sandbox.root }
    local function disk(...) return vm:call("Disk", ...) end
    disk "open"
    disk("write", "1")
    for _ = 1, 2 do
      assert.same({
        97, "12", "through the link", "kept", "data link log new target", "/moonjar/work/new/deep", "123", "12",
      }, {
        vm:branch(function()
          disk("write", "2")
          disk "rearrange"
          return disk "next", disk("read", "log"), disk("read", "target"), disk("read", "new/deep/moved/inner"),
            disk("list", "."), disk("real", "new/deep"),
            vm:branch(function() return disk("write", "3") or disk("read", "log") end), disk("read", "log")
        end),
      })
    end
    disk("write", "4")
    assert.same({ 97, "data doomed link log old target" }, { disk "next", disk("list", ".") })
    assert.same({ "14", "real" }, { utils.readfile(sandbox:path "log"), (utils.readfile(sandbox:path "target")) })
  end)

  it("refuses a socket and a child process by name", function()
    local vm <close> = moonjar.new { java = JAVA }
    local socket = vm:call("Disk", "listen")
    text.raises("cannot branch: the program has a live socket", function() vm:branch(print) end)
    vm:call(socket, "close")
    text.raises("cannot start a child process", function() vm:branch(function() vm:call("Disk", "start") end) end)
    local child = vm:call("Disk", "start")
    text.raises("the program has a child process", function() vm:branch(print) end)
    vm:call(child, "destroy")
  end)

  for _, signal in ipairs { "INT", "KILL", "SEGV", "TERM", "HUP" } do
    it("leaves no process and no private copy behind after SIG" .. signal, function()
      local sandbox <close> = Sandbox.new { ["a.lua"] = [[
        local vm = require "moonjar".new {}
        local function pid() return io.open "/proc/self/stat":read "n" end
        local top = pid()
        vm:branch(function()
          local middle = pid()
          print(middle)
          vm:call(vm:call("java.io.File", "new", "made"), "mkdir")
          vm:branch(function()
            print(pid())
            io.stdout:flush()
            local is_for_all = arg[1] == "TERM" or arg[1] == "HUP"
            os.execute(("kill -%s %s %d"):format(arg[1], is_for_all and middle .. " " .. pid() or "", top))
            while true do end
          end)
        end)]] }
      -- The pipe closes only when every process that has it is gone.
      local command = { "sh", "-c", 'TMPDIR=$PWD "$0" a.lua $1 | cat', paths.moonjar, signal }
      local outcome = sandbox:run(command, { timeout = 20 })
      assert.equal(0, outcome.code)
      assert.matches("^%d+\n%d+\n$", outcome.stdout)
      assert.same({}, require "pl.dir".getdirectories(sandbox.root))
    end)
  end
end)

describe("a compiler or build tool that moonjar runs", function()
  it("ends when moonjar alone is killed", function()
    local sandbox <close> = Sandbox.new { ["a.lua"] = [[
      require "moonjar.core".capture(".", { "sh", "-c", "echo started >&3; kill -KILL $PPID; exec sleep 60" })]] }
    local outcome = sandbox:run({ "sh", "-c", '"$0" a.lua 3>&1 | cat', paths.moonjar }, { timeout = 30 })
    assert.same({ 0, "started\n" }, { outcome.code, outcome.stdout })
  end)
end)

describe("vm:sweep", function()
  local function sweep_bank(vm, area, more)
    vm:call("Bank", "make", area)
    local sweep = more or {}
    sweep.area = area
    function sweep.run() vm:call("Bank", "pay", area, 3) end
    function sweep.check() vm:call("Bank", "check") end
    return vm:sweep(sweep)
  end

  for _, area in ipairs { "heap", "metaspace", "direct", "native", "threads", "stack" } do
    it("finds a planted fault in the area " .. area, function()
      local vm <close> = moonjar.new { java = JAVA }
      local result = sweep_bank(vm, area)
      assert.is_true(result.trials >= 3)
      local failure = result.failures[1]
      text.contains("unbalanced", failure.message)
      text.contains("Bank.pay(Disk.java:45)", List(failure.stack):map(require "moonjar.words".frame):concat())
      assert.equal(10, vm:statics("Bank").balance)
    end)
  end

  it("makes a trial for each request, and groups failures by stack whatever the jobs and shards", function()
    local vm <close> = moonjar.new { java = JAVA }
    local one, many = sweep_bank(vm, "heap", { jobs = 1 }), sweep_bank(vm, "heap", { jobs = 3 })
    assert.same({ 3, 1, { 1, 2, 3 } }, { one.trials, #one.failures, one.failures[1].requests })
    assert.same(one, many)
    assert.same({ 1, 3 }, sweep_bank(vm, "heap", { shard = "1/2" }).failures[1].requests)
    assert.same({ 2 }, sweep_bank(vm, "heap", { shard = "2/2" }).failures[1].requests)
    assert.equal(0, sweep_bank(vm, "heap", { shard = "5/5" }).trials)
  end)

  it("counts a hang as a failure, which here only a lasting shortage causes", function()
    local vm <close> = moonjar.new { java = JAVA }
    local function run() vm:call("Bank", "persist") end
    run()
    assert.same({}, vm:sweep { run = run }.failures)
    local failure = vm:sweep { run = run, lasting = true, budget = 10000 }.failures[1]
    assert.same({ "hang: still running after 10000 ticks", "persist" }, { failure.message, failure.stack[1].method })
  end)

  it("counts a deadlock and a crash as failures", function()
    local vm <close> = moonjar.new { java = JAVA, stderr = false }
    local function run() vm:call("Bank", "lockAndLose") end
    run()
    local failures = vm:sweep { run = run, check = function() vm:call("Bank", "take") end }.failures
    assert.equal(1, #failures)
    text.contains("deadlock", failures[1].message)
    local function crash() return pcall(vm.call, vm, "Bank", "make", "heap") or os.exit(9) end
    local last = table.remove(vm:sweep { run = crash }.failures)
    assert.same({ "the trial exited with code 9", "make" }, { last.message, last.stack[1].method })
  end)

  it("counts a trial that Lua keeps busy as a hang, and prints each failure with its stack", function()
    local vm <close> = moonjar.new { java = JAVA }
    local function run() local made = pcall(vm.call, vm, "java.lang.Object", "new") repeat until made end
    run()
    local printed = tostring(vm:sweep { run = run, timeout = 3 })
    text.contains("1 trials, with failures at 1 of their stacks", printed)
    text.contains("was still running after 3 seconds\n  after failing request 1", printed)
  end)

  it("runs to the end over an H2 insert", function()
    local vm <close> = moonjar.new { classpath = "/usr/share/java/h2.jar", seeded_entropy = true, stderr = false }
    local statement = vm:call(vm:call("java.sql.DriverManager", "getConnection", "jdbc:h2:mem:"), "createStatement")
    vm:call(statement, "execute", "create table t (id int auto_increment primary key, name varchar)")
    local insert = vm:call(vm:call(statement, "getConnection"), "prepareStatement", "insert into t (name) values ('a')")
    local function run() vm:call(insert, "execute") end
    run()
    run()
    local requests = vm:branch(function() return vm:measure(run).objects end)
    assert.equal(requests, vm:sweep { run = run }.trials)
  end)

  it("refuses a sweep that is wrong in itself", function()
    local vm <close> = moonjar.new {}
    text.raises("sweep needs `run`", function() vm:sweep {} end)
    text.raises("did you mean heap", function() vm:sweep { area = "haep", run = print } end)
    text.raises("expected K/N", function() vm:sweep { run = print, shard = "3/2" } end)
    text.raises("even when no request fails", function() vm:sweep { run = type, check = error } end)
  end)
end)
