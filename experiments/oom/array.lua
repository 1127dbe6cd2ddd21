-- One array can be too long for the VM, or too large for any one space of an empty heap.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  public class Allocate {
    public static void main(String[] args) {
      byte[] array = new byte[Integer.parseInt(args[0])];
    }
  }]]

local rows = {}
local function allocate(description, length)
  local vm <close> = moonjar.new { java = java, heap = "20m" }
  local oom = vm:run("Allocate", length).oom
  rows[#rows + 1] = { length = description, result = oom and "OutOfMemoryError: " .. oom.message or "fits" }
  return oom
end

print "Allocate makes one byte[] in an empty heap of 20 MB (-Xms20m -Xmx20m).\n"
local longest = allocate("Integer.MAX_VALUE", 0x7fffffff)
local huge = allocate("Integer.MAX_VALUE - 2", 0x7fffffff - 2)
local large = allocate("15 MB", moonjar.bytes "15m")
local control = allocate("12 MB", moonjar.bytes "12m")
moonjar.table(rows, { "length", "result" })

print(([[

The first is longer than the VM allows, and no heap would help. The second is allowed, and needs 2 GB.

The third fails although %s of the heap are free. An array is one piece of memory, so it must fit
in one space, and the largest is the old generation, with %s.]]):format(
  moonjar.format_bytes(large.memory.heap.max - large.memory.heap.used), moonjar.format_bytes(large.memory.old.max)))

assert.equal("Requested array size exceeds VM limit", longest.message)
assert.equal("Java heap space", huge.message)
assert.equal("Java heap space", large.message)
assert.is_true(large.memory.heap.max - large.memory.heap.used > moonjar.bytes "15m")
assert.is_nil(control)
