-- Unsafe.allocateMemory ignores MaxDirectMemorySize, and ends only when the machine's memory does.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  import java.lang.reflect.Field;
  import sun.misc.Unsafe;

  public class Grab {
    public static void main(String[] args) throws Exception {
      Field field = Unsafe.class.getDeclaredFields()[0];
      field.setAccessible(true);
      Unsafe unsafe = (Unsafe) field.get(null);
      for (int i = 0; i < 1000; i++) {
        long address = unsafe.allocateMemory(1024 * 1024);
        if (args[0].equals("free")) unsafe.freeMemory(address);
      }
    }
  }]]

local options = { java = java, ram = "256m", heap = "20m", direct = "10m" }

print [[
Grab takes 1 MB at a time from Unsafe, under -XX:MaxDirectMemorySize=10m, on a simulated machine
with 256 MB. (On java, the memory would be your computer's.)
]]
local vm <close> = moonjar.new(options)
local result = vm:run("Grab", "keep")
assert.runs_out_of("native", result)
print(result.stderr)

print [[
The 10 MB limit is a count that ByteBuffer.allocateDirect keeps. Unsafe goes straight to malloc, so
no flag limits it and no memory bean shows it:
]]
local memory, rows = result.oom.memory, {}
for i, space in ipairs { "direct", "heap", "native", "ram" } do
  local usage = memory[space]
  rows[i] = { space = space, used = moonjar.format_bytes(usage.used) }
  rows[i].max = usage.max and moonjar.format_bytes(usage.max)
end
moonjar.table(rows, { "space", "used", "max" })

print "\nNo collection frees such memory. The control calls freeMemory, and gets through all 1,000 MB."
local control <close> = moonjar.new(options)
local fixed = control:run("Grab", "free")

assert.equal("Unable to allocate 1048576 bytes", result.oom.message)
assert.equal(0, memory.direct.used)
assert.is_true(memory.native.used > moonjar.bytes "200m")
assert.completes(fixed)
