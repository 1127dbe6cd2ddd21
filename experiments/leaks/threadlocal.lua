-- A value left in a ThreadLocal lives as long as its thread, and a pool's threads live for ever.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  import java.util.concurrent.*;

  public class Server {
    static class Session { byte[] upload = new byte[1 << 20]; }

    static final ThreadLocal<Session> current = new ThreadLocal<>();
    static final ExecutorService pool = Executors.newFixedThreadPool(4);

    static void handle(boolean tidy) throws Exception {
      pool.submit(() -> {
        current.set(new Session());
        try {
          return current.get().upload.length;
        } finally {
          if (tidy) current.remove();
        }
      }).get();
    }
  }]]

---Handles twenty requests, and returns the sessions that are still alive.
local function serve(vm, tidy)
  for _ = 1, 20 do vm:call("Server", "handle", tidy) end
  vm:settle()
  vm:gc()
  return vm:instances "Server$Session"
end

print "Server handles each request on a pool of four threads, and puts its 1 MB session in a ThreadLocal.\n"
local vm <close> = moonjar.new { java = java, heap = "32m" }
local left = serve(vm, false)
local why = tostring(vm:why(left[1]))
print(("After twenty requests the server is idle, and %d sessions are still alive. One is held like this:\n\n%s")
  :format(#left, why))

print [[

The ThreadLocal is only a key. The value is in a map that belongs to the thread, so each thread keeps the
last one that it set, and the next request on that thread can read it. The map's keys are weak, but its
values are not.
]]
local control <close> = moonjar.new { java = java, heap = "32m" }
local tidied = serve(control, true)
print(("The control calls remove() in a finally block, and leaves %d."):format(#tidied))

assert.equal(4, #left)
assert.matches("Thread.threadLocals.*Entry.value", why)
assert.equal(0, #tidied)
