-- Why direct buffers exist: a heap buffer that is written to a channel is first copied to a hidden one.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  import java.nio.ByteBuffer;
  import java.nio.channels.FileChannel;
  import java.nio.file.*;

  public class Write {
    static void write(FileChannel channel, ByteBuffer buffer) throws Exception {
      for (int i = 0; i < 10; i++) channel.write(buffer.clear());
    }

    public static void main(String[] args) throws Exception {
      ByteBuffer buffer = args[0].equals("heap") ? ByteBuffer.allocate(4 << 20) : ByteBuffer.allocateDirect(4 << 20);
      try (FileChannel channel = FileChannel.open(Path.of("/dev/null"), StandardOpenOption.WRITE)) {
        write(channel, buffer);
      }
    }
  }]]

local function run(kind)
  local vm <close> = moonjar.new { java = java, heap = "64m" }
  vm:break_at "Write.write"
  vm:start("Write", kind)
  vm:continue()
  local seen = { hidden = 0, copied = 0, stack = {} }
  vm:on("native_alloc", { min_size = "1m" }, function(e)
    local frame = e.frame
    seen.hidden = seen.hidden + e.size
    while frame do seen.stack[#seen.stack + 1], frame = frame.class .. "." .. frame.method, frame.caller end
  end)
  vm:on("enter", { class = "jdk.internal.misc.ScopedMemoryAccess", method = "copyMemory" }, function(e)
    seen.copied = seen.copied + e.frame.locals.bytes
  end)
  vm:finish()
  seen.row = {
    buffer = kind, ["hidden buffer"] = moonjar.format_bytes(seen.hidden), copied = moonjar.format_bytes(seen.copied),
    ["direct memory afterwards"] = moonjar.format_bytes(vm:memory().direct.used),
  }
  seen.kept = vm:memory().direct.used
  return seen
end

print [[
The operating system reads and writes at an address, and a collection may move an array at any time.
So NIO never hands it one. Write sends a buffer of 4 MB to a channel ten times:
]]
local heap, direct = run "heap", run "direct"
moonjar.table({ heap.row, direct.row }, { "buffer", "hidden buffer", "copied", "direct memory afterwards" })

print(([[

The direct buffer is written from where it is. For the heap buffer, the library allocated a direct one:

    %s

It copies the bytes there before every write, and keeps that buffer for as long as the thread lives. So a
program that never calls allocateDirect can run out of direct memory.]]):format(table.concat(heap.stack, "\n    ")))

assert.same({ moonjar.bytes "4m", moonjar.bytes "40m", moonjar.bytes "4m" }, { heap.hidden, heap.copied, heap.kept })
assert.same({ 0, 0 }, { direct.hidden, direct.copied })
assert.matches("getTemporaryDirectBuffer", table.concat(heap.stack))
