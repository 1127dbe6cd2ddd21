-- Limits that add up to more than the machine has: direct memory fits, and then the heap cannot grow.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  import java.nio.ByteBuffer;
  import java.util.*;

  public class Both {
    public static void main(String[] args) {
      List<Object> kept = new ArrayList<>();
      for (int i = 0; i < 80; i++) kept.add(ByteBuffer.allocateDirect(1024 * 1024));
      for (int i = 0; i < 48; i++) kept.add(new byte[1024 * 1024]);
    }
  }]]

local function run(ram)
  local vm <close> = moonjar.new { java = java, ram = ram, direct = "96m", flags = { "-Xms8m", "-Xmx96m" } }
  return vm:run "Both"
end

print [[
Both keeps 80 MB of direct buffers, and then 48 MB of arrays. Each is well within its limit:
-XX:MaxDirectMemorySize=96m and -Xmx96m. But the simulated machine has 128 MB.
]]
local result = run "128m"
assert.runs_out_of("heap", result)
print(result.stderr)

print "The heap is far below -Xmx. It started small, and when it tried to grow, the memory was gone:\n"
local memory, rows = result.oom.memory, {}
for i, space in ipairs { "heap", "direct", "stacks", "metaspace", "ram" } do
  rows[i] = { space = space }
  for name, bytes in pairs(memory[space]) do rows[i][name] = moonjar.format_bytes(bytes) end
end
moonjar.table(rows, { "space", "used", "committed", "max" })

print [[

A limit is a ceiling, and reserves nothing. A container must have room for the sum of them all. In a
real one, the kernel may kill the process instead (exit code 137), with no Java error at all.

The control has the same flags and 256 MB, and completes.]]

assert.equal(moonjar.bytes "80m", memory.direct.used)
assert.is_true(memory.heap.committed < memory.heap.max / 2)
assert.completes(run "256m")
