-- A pooled Netty buffer that is never released: the collector takes the object, and the pool loses the memory.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local jars = {
  "/usr/share/java/netty-buffer.jar", "/usr/share/java/netty-common.jar", "/usr/share/java/jctools-core.jar",
}
assert(io.open(jars[1]), "this experiment needs Netty: sudo apt install libnetty-java"):close()

local java = [[
  import io.netty.buffer.*;

  public class Handler {
    // One arena of direct memory, which grows in chunks of 1 MB.
    static PooledByteBufAllocator pool = new PooledByteBufAllocator(true, 0, 1, 8192, 7);
    static int handled;

    static void handle(boolean isValid, boolean fixed) {
      ByteBuf buffer = pool.directBuffer(64 * 1024);
      if (!isValid && !fixed) return; // the early return forgets the buffer
      buffer.release();
    }

    public static void main(String[] args) {
      for (; handled < 2000; handled++) handle(handled % 10 != 9, args[0].equals("fixed"));
    }
  }]]

local BUFFER = "io.netty.buffer.PooledUnsafeDirectByteBuf"

local function run(mode)
  local vm <close> = moonjar.new { java = java, classpath = jars, heap = "32m", direct = "8m" }
  local row = { handler = mode, made = 0 }
  vm:on("alloc", { class = BUFFER }, function() row.made = row.made + 1 end)
  vm:on("oom", function() row.alive = #vm:instances(BUFFER) end)
  local result = vm:run("Handler", mode)
  row.requests, row.direct = vm:statics("Handler").handled, moonjar.format_bytes(result.peak.direct)
  return result, row
end

print [[
Netty cuts its buffers from large chunks of direct memory, and takes one back only when release() is
called. Handler takes 64 KB for each of 2,000 requests, and returns early from one in ten without
releasing it, under -XX:MaxDirectMemorySize=8m.
]]
local result, leaky = run "leaky"
assert.runs_out_of("direct", result)
print(result.verdict)

print(([[

Of the %d small ByteBuf objects that Netty made, the collector has left %d. But the pool still counts
the lost ones' memory as lent, and it is the pool that holds the chunks. So no heap dump shows the
culprit. Look for a path with no release(), or use -Dio.netty.leakDetection.level=paranoid.

The control releases on every path, and uses one chunk again and again:
]]):format(leaky.made, leaky.alive))
local fixed, tidy = run "fixed"
moonjar.table({ leaky, tidy }, { "handler", "requests", "direct" })

assert.is_true(leaky.made > 100 and leaky.alive < 5)
assert.matches("Handler.handle", tostring(result.verdict), 1, true)
assert.completes(fixed)
assert.is_true(fixed.peak.direct < moonjar.bytes "2m")
