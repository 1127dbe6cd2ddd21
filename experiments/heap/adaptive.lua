-- The Parallel collector resizes eden and the survivor spaces from what its collections cost.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  public class Churn {
    public static void main(String[] args) {
      Object[] recent = new Object[4000];
      for (int i = 0; i < 1_000_000; i++) recent[i % recent.length] = new byte[200];
    }
  }]]

local function run(flag)
  local vm <close> = moonjar.new { java = java, flags = { "-XX:+UseParallelGC", "-Xms16m", "-Xmx192m", flag } }
  local rows, copied = {}, 0
  vm:on("gc_end", function(e)
    local memory = vm:memory()
    rows[#rows + 1] = { collection = #rows + 1, eden = memory.eden.committed, survivor = memory.to.committed }
    copied = copied + e.copied + e.promoted
  end)
  assert.completes(vm:run "Churn")
  return rows, copied
end

print [[
Churn allocates 200 MB, of which the latest 850 KB are alive, under -XX:+UseParallelGC -Xms16m -Xmx192m.
That collector aims to spend 1% of the time collecting (GCTimeRatio), and resizes the spaces as it goes:
]]
local adaptive, adaptive_copied = run "-XX:+UseAdaptiveSizePolicy"
moonjar.plot { rows = adaptive, x = "collection", y = { "eden", "survivor" }, unit = "bytes", title = "By collection" }

print [[

A collection copies the same survivors however large eden is, so a larger eden means fewer collections
at no more cost each. The survivor spaces grow until those survivors fit. The control switches this off:
]]
local fixed, fixed_copied = run "-XX:-UseAdaptiveSizePolicy"
moonjar.table({
  { flag = "-XX:+UseAdaptiveSizePolicy", collections = #adaptive, copied = moonjar.format_bytes(adaptive_copied) },
  { flag = "-XX:-UseAdaptiveSizePolicy", collections = #fixed, copied = moonjar.format_bytes(fixed_copied) },
}, { "flag", "collections", "copied" })
print "\nHotSpot times its pauses, so its sizes vary from run to run. moonjar counts the work, so these do not."

assert.is_true(adaptive[#adaptive].eden >= 4 * adaptive[1].eden)
assert.is_true(adaptive[#adaptive].survivor > moonjar.bytes "850k")
assert.equal(fixed[1].eden, fixed[#fixed].eden)
assert.is_true(#adaptive < #fixed / 3)
