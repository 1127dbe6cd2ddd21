-- Heap dumps, as VisualVM's heap library reads them.
local List = require "pl.List"
local moonjar = require "moonjar"
local paths = require "spec.support.paths"
local process = require "spec.support.process"
local Sandbox = require "spec.support.sandbox"
local utils = require "pl.utils"

local VISUALVM = "/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar"

local SHOP = [[
  import java.util.*;
  public class Shop {
    static class Priced { long cents = -1234567890123L; double rate = 0.25; }
    static class Order extends Priced { char mark = '中'; short size = -2; boolean paid = true; }
    static class Visit {}
    static class Crumb {}
    static List<Object> orders = new ArrayList<>();

    public static void main(String[] args) {
      Visit visit = new Visit();
      serve(args.length);
    }

    static void serve(int greed) {
      for (int i = 0; i < 100; i++) orders.add(i == 7 ? new Order() : new Priced[] {new Priced()});
      for (int i = 0; i < 1000; i++) new Crumb();
      synchronized (new Object()) {
        System.out.println(new long[greed * 10_000_000].length);
      }
    }
  }]]

describe("a heap dump", function()
  local sandbox

  before_each(function() sandbox = Sandbox.new() end)
  after_each(function() sandbox:remove() end)

  local function open(flags)
    return moonjar.new { java = SHOP, heap = "16m", flags = flags, cwd = sandbox.root }
  end

  local function stopped()
    local vm = open()
    vm:break_at "Shop:18"
    vm:start "Shop"
    vm:continue()
    return vm
  end

  local function read(name)
    local classes = moonjar.compile(paths.root .. "/spec/dump/ReadDump.java", { classpath = VISUALVM })
    local found = { count = {}, path = {}, field = {} }
    local text = process.check {
      paths.jdk() .. "/bin/java", "-cp", classes .. ":" .. VISUALVM, "ReadDump", sandbox:path(name),
      "Shop$Order", "Shop$Visit",
    }.stdout
    for kind, key, value in text:gmatch "(%l+) (%S+) ([^\n]*)" do found[kind][key] = value end
    return found
  end

  local ELEMENTS = {
    Z = "boolean", B = "byte", C = "char", S = "short", I = "int", J = "long", F = "float", D = "double",
  }

  local function as_visualvm_names(class)
    local brackets, element = class:match "^(%[*)(.*)"
    return #brackets == 0 and class or (ELEMENTS[element] or element:sub(2, -2)) .. ("[]"):rep(#brackets)
  end

  it("has the counts, values and paths that moonjar reports", function()
    local vm <close> = stopped()
    vm:dump(sandbox:path "a.hprof")
    local found, rows = read "a.hprof", vm:histogram()
    assert.is_true(#rows > 100)
    for _, row in ipairs(rows) do
      -- The format has Class objects as classes, and not as instances.
      if row.class ~= "java.lang.Class" then
        assert.equal(row.count, tonumber(found.count[as_visualvm_names(row.class)]), row.class)
      end
    end
    assert.same({ "99", "0" }, { found.count["Shop$Priced"], found.count["Shop$Crumb"] })
    assert.same({ cents = "-1234567890123", rate = "0.25", mark = "中", size = "-2", paid = "true" }, found.field)

    local steps = List(vm:why(vm:instances "Shop$Order"[1])[1]):map(function(step) return step.index or step.name end)
    assert.same({ "orders", "elementData", 7 }, steps)
    assert.equal("sticky class > orders > elementData > 7", found.path["Shop$Order"])
    assert.equal("Shop.main(Shop.java:11)", found.path["Shop$Visit"])
  end)

  it("changes nothing in the run", function()
    local plain <close> = open()
    local dumped <close> = stopped()
    dumped:dump(sandbox:path "a.hprof")
    assert.equal(plain:run "Shop".fingerprint, dumped:continue().result.fingerprint)
  end)

  it("replaces an earlier dump, and no other file", function()
    local vm <close> = stopped()
    assert.equal(vm:dump(sandbox:path "a.hprof"), vm:dump(sandbox:path "a.hprof"))
    local notes = sandbox:write("notes.txt", "mine")
    assert.error_matches(function() vm:dump(notes) end, "exists, and is not a heap dump")
    assert.equal("mine", utils.readfile(notes))
    assert.error_matches(function() vm:dump(sandbox:path "none/a.hprof") end, "No such file or directory")
  end)

  it("leaves no part of a file when the disk is full", function()
    local classes = moonjar.compile(SHOP)
    local outcome = sandbox:run({ "sh", "-c", 'trap "" XFSZ; ulimit -f 100; exec "$@"', "sh", paths.moonjar }, {
      "run", "-Xmx16m", "-XX:+HeapDumpOnOutOfMemoryError", "-XX:HeapDumpPath=a.hprof", "-cp", classes, "Shop", "greedy",
    })
    assert.matches("Unable to create a.hprof: File too large\n$", outcome.stdout)
    assert.same({}, require "pl.dir".getfiles(sandbox.root))
  end)

  it("is written at the first OutOfMemoryError, and never over a file", function()
    local flags = { "-XX:+HeapDumpOnOutOfMemoryError", "-XX:HeapDumpPath=.", "-XX:+ExitOnOutOfMemoryError" }
    local first <close> = open(flags)
    local second <close> = open(flags)
    assert.matches("Dumping heap to ./java_pid4242.hprof ...\nHeap dump file created .*\nTerminating due to",
      first:run("Shop", "greedy").stdout)
    assert.equal("Shop.main(Shop.java:11)", read "java_pid4242.hprof".path["Shop$Visit"])
    assert.matches("Unable to create ./java_pid4242.hprof: File exists", second:run("Shop", "greedy").stdout)
  end)
end)
