-- A program that keeps no direct buffer runs out of them, if -XX:+DisableExplicitGC is set.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  import java.nio.ByteBuffer;

  public class Churn {
    static int buffers;

    public static void main(String[] args) throws InterruptedException {
      for (; buffers < 100; buffers++) {
        ByteBuffer.allocateDirect(1024 * 1024);
        byte[] garbage = new byte[Integer.parseInt(args[0])];
      }
    }
  }]]

local rows = {}
local function run(description, flag, garbage)
  local vm <close> = moonjar.new { java = java, heap = "32m", direct = "10m", flags = { flag } }
  local row = { run = description, minor = 0, full = 0 }
  vm:on("gc_end", function(e) row[e.kind] = row[e.kind] + 1 end)
  local result = vm:run("Churn", garbage)
  row.buffers, row.ending = vm:statics("Churn").buffers, result.oom and "OutOfMemoryError" or "completes"
  rows[#rows + 1] = row
  return result
end

print [[
Churn allocates a hundred direct buffers of 1 MB and drops each at once, under -XX:MaxDirectMemorySize=10m.
A dead buffer's memory is freed only after a collection, and the heap has no need of one. So at the limit
the library calls System.gc() itself. -XX:+DisableExplicitGC turns that call into nothing.
]]
local default = run("by default", "-XX:-DisableExplicitGC", 0)
local disabled = run("DisableExplicitGC", "-XX:+DisableExplicitGC", 0)
local lucky = run("the same, with 2 MB of heap garbage for each", "-XX:+DisableExplicitGC", moonjar.bytes "2m")
moonjar.table(rows, { "run", "buffers", "minor", "full", "ending" })

print "\nThe third run survives by luck, as its heap happens to be collected often enough. In the second:\n"
print(disabled.verdict)

assert.completes(default)
assert.runs_out_of("direct", disabled)
assert.completes(lucky)
assert.is_true(rows[1].full >= 9)
assert.same({ 10, 0, 0 }, { rows[2].buffers, rows[2].minor + rows[2].full, rows[3].full })
