-- Threads are started until their stacks fill the machine: "unable to create native thread".
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  public class Spin {
    static int started;

    public static void main(String[] args) {
      for (; ; started++) {
        Thread thread = new Thread(() -> { while (true) {} });
        thread.setDaemon(true);
        thread.start();
      }
    }
  }]]

local rows = {}
local function run(heap, stack)
  local vm <close> = moonjar.new { java = java, ram = "256m", heap = heap, stack = stack }
  local result = vm:run "Spin"
  assert.runs_out_of("threads", result)
  rows[#rows + 1] = {
    flags = ("-Xmx%s -Xss%s"):format(heap, stack), threads = vm:statics("Spin").started,
    stacks = moonjar.format_bytes(result.oom.memory.stacks.committed),
    ["heap used"] = moonjar.format_bytes(result.oom.memory.heap.used),
  }
  return result, rows[#rows].threads
end

print [[
Spin starts threads that never end, at -Xss2m, on a simulated machine with 256 MB, of which the heap
has 128. (On java this loop can freeze your computer.)
]]
local result, first = run("128m", "2m")
print(result.stderr)

print [[
Stacks are not in the heap. They share what the heap leaves of the process's memory. So this is an
OutOfMemoryError that a smaller heap cures, as smaller stacks do:
]]
local _, with_small_heap = run("16m", "2m")
local _, with_small_stacks = run("128m", "512k")
moonjar.table(rows, { "flags", "threads", "stacks", "heap used" })

print [[

moonjar charges a stack in full when its thread starts, as a 32-bit address space or ulimit -v does.
On 64-bit Linux, a limit on the number of processes often comes first, with the same message.]]

assert.matches("^unable to create native thread", result.oom.message)
assert.is_true(with_small_heap > first * 1.5)
assert.is_true(with_small_stacks > first * 3)
