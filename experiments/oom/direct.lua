-- Direct buffers reach their 10 MB limit while the heap is nearly empty: "Cannot reserve ... direct buffer memory".
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  import java.nio.ByteBuffer;
  import java.util.*;

  public class Buffers {
    public static void main(String[] args) {
      boolean keep = args[0].equals("keep");
      List<ByteBuffer> buffers = new ArrayList<>();
      for (int i = 0; i < 100; i++) {
        ByteBuffer buffer = ByteBuffer.allocateDirect(1024 * 1024);
        if (keep) buffers.add(buffer);
      }
    }
  }]]

print "Buffers allocates a hundred direct buffers of 1 MB under -XX:MaxDirectMemorySize=10m, and keeps them.\n"
local vm <close> = moonjar.new { java = java, heap = "64m", direct = "10m" }
local result = vm:run("Buffers", "keep")
assert.runs_out_of("direct", result)
print(result.stderr)

print "The class library keeps this count itself, and refuses the eleventh. A heap dump would show next to nothing:\n"
local memory, rows = result.oom.memory, {}
for i, space in ipairs { "direct", "heap" } do
  local usage = memory[space]
  rows[i] = { space = space, used = moonjar.format_bytes(usage.used), max = moonjar.format_bytes(usage.max) }
end
moonjar.table(rows, { "space", "used", "max" })

print "\nThe control drops each buffer. At the limit the library calls System.gc(), and their cleaners free the memory."
local control <close> = moonjar.new { java = java, heap = "64m", direct = "10m" }
local fixed = control:run("Buffers", "drop")
assert.completes(fixed)
print(("It allocates all 100 MB, and never holds more than %s."):format(moonjar.format_bytes(fixed.peak.direct)))

assert.equal("Cannot reserve 1048576 bytes of direct buffer memory (allocated: 10485760, limit: 10485760)",
  result.oom.message)
assert.is_true(memory.heap.used < memory.heap.max / 10)
assert.is_true(fixed.peak.direct <= moonjar.bytes "10m")
