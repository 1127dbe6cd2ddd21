local moonjar = require "moonjar"
local paths = require "spec.support.paths"
local Sandbox = require "spec.support.sandbox"

local JAVA = [[
  import java.io.*;
  import java.net.*;
  import java.nio.ByteBuffer;
  import java.nio.channels.*;
  import java.util.concurrent.*;
  import java.util.concurrent.locks.LockSupport;

  class Waits {
    static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

    static Socket connected() throws IOException {
      return new Socket(LOOPBACK, new ServerSocket(0, 1, LOOPBACK).getLocalPort());
    }
  }
  /** One thread blocks for ever, and main goes on. */
  class Parks extends Waits {
    static void block(String how) throws Exception {
      switch (how) {
        case "standard input" -> System.in.read();
        case "an empty pipe" -> Pipe.open().source().read(ByteBuffer.allocate(1));
        case "a full pipe" -> Pipe.open().sink().write(ByteBuffer.allocate(1 << 20));
        case "a FIFO to read" -> new FileInputStream("fifo").read();
        case "a FIFO to write" -> new FileOutputStream("fifo");
        case "accept" -> new ServerSocket(0, 1, LOOPBACK).accept();
        case "an empty socket" -> connected().getInputStream().read();
        case "a full socket" -> connected().getOutputStream().write(new byte[30 << 20]);
        case "a selector" -> Selector.open().select();
        case "a child's output" -> new ProcessBuilder("cat").start().getInputStream().read();
        case "a child's end" -> new ProcessBuilder("cat").start().waitFor();
        case "standard output" -> System.out.write(new byte[1 << 20]);
      }
    }

    public static void main(String[] ways) throws Exception {
      ExecutorService threads = Executors.newCachedThreadPool();
      var blocked = new java.util.ArrayList<Future<?>>();
      for (String how : ways) blocked.add(threads.submit(() -> { block(how); return null; }));
      for (int i = 0; i < 30; i++) Thread.sleep(10);
      for (int i = 0; i < ways.length; i++) if (!blocked.get(i).isDone()) System.err.println(ways[i]);
      Runtime.getRuntime().halt(0);
    }
  }
  /** Prints how many whole periods each timed wait took. */
  class Timeouts extends Waits {
    public static void main(String[] args) throws Exception {
      int period = Integer.parseInt(args[0]);
      Socket socket = connected();
      socket.setSoTimeout(period);
      for (Callable<?> wait : new Callable<?>[] {
        () -> { Thread.sleep(period); return null; },
        () -> { synchronized (args) { args.wait(period); } return null; },
        () -> { Thread.currentThread().join(period); return null; },
        () -> new Semaphore(0).tryAcquire(period, TimeUnit.MILLISECONDS),
        () -> { LockSupport.parkUntil(System.currentTimeMillis() + period + 1); return null; },
        () -> Selector.open().select(period),
        () -> { try { return socket.getInputStream().read(); } catch (SocketTimeoutException e) { return null; } },
      }) {
        long start = System.nanoTime();
        wait.call();
        System.out.print((System.nanoTime() - start) / 1_000_000 / period + " ");
      }
    }
  }]]

local WAYS = {
  "standard input", "an empty pipe", "a full pipe", "a FIFO to read", "accept", "an empty socket", "a full socket",
  "a selector", "a child's output", "a child's end",
}

local function lines(list)
  return table.concat(list, "\n") .. "\n"
end

local sandbox
before_each(function()
  sandbox = Sandbox.new()
  assert.equal(0, sandbox:run({ "mkfifo" }, { "fifo", "input", "output" }).code)
end)
after_each(function() sandbox:remove() end)

describe("a thread that blocks parks only itself", function()
  for _, ways in ipairs { WAYS, { "a FIFO to write" }, { "standard output" } } do
    it("under moonjar run, on " .. table.concat(ways, ", "), function()
      -- A FIFO that is open both ways never ends, and is never drained.
      local shell = { "sh", "-c", 'exec "$@" <>input 1<>output', "sh", paths.moonjar, "run" }
      local outcome = sandbox:run(shell, { "-cp", moonjar.compile(JAVA), "Parks", table.unpack(ways) })
      assert.equal(lines(ways), outcome.stderr)
    end)
  end

  it("in a script's VM", function()
    local ways = { table.unpack(WAYS, 2) } -- vm:run ends standard input
    local vm <close> = moonjar.new { java = JAVA, cwd = sandbox.root }
    assert.equal(lines(ways), vm:run("Parks", table.unpack(ways)).stderr)
  end)
end)

describe("each kind of timeout passes", function()
  it("on the real clock", function()
    local outcome = sandbox:moonjar { "run", "-cp", moonjar.compile(JAVA), "Timeouts", "20" }
    assert.matches("^" .. ("[1-9]%d* "):rep(7) .. "$", outcome.stdout)
  end)

  it("on the virtual clock, where an hour takes no time", function()
    local vm <close> = moonjar.new { java = JAVA }
    local result = vm:run("Timeouts", 3600 * 1000)
    assert.equal(("1 "):rep(7), result.stdout)
    assert.is_true(result.repeatable)
  end)
end)
