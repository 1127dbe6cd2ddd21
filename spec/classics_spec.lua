-- The programs that textbooks use to run a JVM out of memory, with their flags, under `moonjar run`.
local dir = require "pl.dir"
local List = require "pl.List"
local moonjar = require "moonjar"
local paths = require "spec.support.paths"
local Sandbox = require "spec.support.sandbox"
local stringx = require "pl.stringx"

local JARS = "/usr/share/java/cglib.jar:/usr/share/java/asm.jar"
local OPENS = "--add-opens java.base/java.lang=ALL-UNNAMED "

describe("the classic program", function()
  local sandbox, classpath

  setup(function()
    sandbox = Sandbox.new()
    classpath = moonjar.compile(dir.getfiles(paths.root .. "/spec/classics", "*.java"), { classpath = JARS })
      .. ":" .. JARS
  end)

  teardown(function() sandbox:remove() end)

  local function run(line, stdin)
    local command = List { "run", "-cp", classpath }:extend(stringx.split(line))
    command.stdin = stdin
    return sandbox:moonjar(command)
  end

  local function assert_dies_of(message, outcome)
    assert.equal(1, outcome.code)
    assert.matches(message, outcome.stderr, 1, true)
  end

  it("that recurses overflows a stack of 128k, at the depth that larger ones imply", function()
    local outcome = run "-Xss128k -Xoss128k StackOverflow"
    assert_dies_of('Exception in thread "main" java.lang.StackOverflowError\n', outcome)
    assert.near(364 - 8 * 1024 / 96, tonumber(outcome.stdout:match "%d+"), 5)
  end)

  it("that starts spinning threads fails to start one, and leaves the rest spinning", function()
    local vm <close> = moonjar.new { classpath = classpath, stack = "2m", ram = "1g" }
    vm:on("thread_end", { thread = "main" }, function() return true end)
    vm:start "SpinningThreads"
    assert.equal("event", vm:continue().reason)
    assert.matches("OutOfMemoryError: unable to create native thread", vm:result().stderr)
  end)

  it("that prints the heap's size gives 981.5 MB under Parallel", function()
    assert.equal("max = 981.5 MB\ntotal = 981.5 MB\n", run "-Xms1024m -Xmx1024m -XX:+UseParallelGC HeapSize".stdout)
  end)

  it("that fills a list dumps the heap and dies", function()
    local outcome = run "-Xms20m -Xmx20m -XX:+HeapDumpOnOutOfMemoryError FullList"
    assert_dies_of("java.lang.OutOfMemoryError: Java heap space\n\tat java.base/java.util.Arrays.copyOf", outcome)
    local name, size = outcome.stdout:match("^java.lang.OutOfMemoryError: Java heap space\n" ..
      "Dumping heap to (java_pid%d+.hprof) ...\nHeap dump file created %[(%d+) bytes in [%d.]+ secs%]\n$")
    assert.equal(tonumber(size), require "pl.path".getsize(sandbox:path(name)))
  end)

  it("that makes classes with CGLib runs out of metaspace, or of a permanent generation", function()
    assert_dies_of("OutOfMemoryError: Metaspace", run(OPENS .. "-XX:MaxMetaspaceSize=20m EndlessClasses"))
    assert_dies_of("OutOfMemoryError: PermGen space", run(OPENS .. "-XX:PermSize=2m -XX:MaxPermSize=2m EndlessClasses"))
  end)

  it("that holds a direct buffer of 1 GB releases it after a line of input", function()
    assert.same({ code = 0, stdout = "held: 1024 MB\nreleased\n", stderr = "" },
      run("-XX:MaxDirectMemorySize=2g HugeBuffer", "go\n"))
  end)

  it("that calls Unsafe.allocateMemory in a loop passes the direct limit, and stops short of the host's", function()
    assert_dies_of("OutOfMemoryError: Unable to allocate 1048576 bytes",
      run "-Xmx20m -XX:MaxDirectMemorySize=10m EndlessUnsafe")
  end)
end)
