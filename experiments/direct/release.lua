-- A 1 GB direct buffer is dropped, and freed by a collection, a phantom reference and its Cleaner.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  import java.nio.ByteBuffer;
  import java.util.Scanner;

  public class Release {
    static void look(String moment) {}

    public static void main(String[] args) throws InterruptedException {
      ByteBuffer buffer = ByteBuffer.allocateDirect(1024 * 1024 * 1024);
      new Scanner(System.in).nextLine();
      buffer = null;
      look("buffer = null");
      System.gc();
      Thread.sleep(100);
      look("System.gc()");
    }
  }]]

local vm <close> = moonjar.new { java = java, heap = "64m", direct = "2g" }
local rows, direct = {}, {}
local function look(moment)
  local memory = vm:memory()
  direct[#direct + 1], rows[#rows + 1] = memory.direct.used, {
    moment = moment, heap = moonjar.format_bytes(memory.heap.used), direct = moonjar.format_bytes(memory.direct.used),
  }
end
vm:break_at("Release.look", function(frame) look("after " .. frame.locals.moment) end)

local freed_by, stack = nil, {}
vm:on("native_free", { min_size = "1g" }, function(e)
  local frame = e.frame
  freed_by = e.thread
  while frame do stack[#stack + 1], frame = frame.class .. "." .. frame.method, frame.caller end
end)

print [[
Release allocates a direct buffer of 1 GB, and waits for a line on standard input. This script types it.
Then it drops the buffer, and calls System.gc().
]]
vm:start "Release"
assert.equal("input", vm:continue().reason)
look "waiting for the line"
local buffer = vm:inspect(vm:instances("java.nio.DirectByteBuffer")[1])
vm:input "\n"
assert.completes(vm:run())
moonjar.table(rows, { "moment", "heap", "direct" })

print(([[

The heap holds only a DirectByteBuffer of %d bytes, with the address of the gigabyte in it. So dropping it
frees nothing, and gives the collector no reason to run.

The collector does not free native memory either. The buffer has a Cleaner, which is a phantom reference.
A collection that finds the buffer dead passes that to the thread "%s", which does this:

    %s]]):format(buffer.size, freed_by, table.concat(stack, "\n    ")))

assert.same({ moonjar.bytes "1g", moonjar.bytes "1g", 0 }, direct)
assert.same({ 64, "Reference Handler" }, { buffer.size, freed_by })
assert.matches("Deallocator.run jdk.internal.ref.Cleaner.clean", table.concat(stack, " "), 1, true)
