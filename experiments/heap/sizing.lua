-- How the flags divide the heap, how it grows, and why maxMemory() is less than -Xmx.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  import java.util.*;

  public class Grow {
    public static void main(String[] args) {
      List<byte[]> kept = new ArrayList<>();
      for (int i = 0; i < 400; i++) kept.add(new byte[100_000]);
    }
  }]]

local function kilobytes(bytes) return bytes // 1024 .. "K" end

local rows = {}
local function measure(flags)
  local vm <close> = moonjar.new { ram = "4g", flags = require "pl.stringx".split(flags) }
  local runtime, memory = vm:call("java.lang.Runtime", "getRuntime"), vm:memory()
  rows[#rows + 1] = {
    flags = flags == "" and "none" or flags, eden = kilobytes(memory.eden.committed),
    survivor = kilobytes(memory.from.committed), old = kilobytes(memory.old.committed),
    totalMemory = vm:call(runtime, "totalMemory"), maxMemory = vm:call(runtime, "maxMemory"),
  }
  return rows[#rows], memory
end

print "The heap is eden, two survivor spaces (together, the young generation) and the old generation.\n"
local _, default = measure ""
measure "-Xms60m -Xmx60m"
local _, fixed_young = measure "-Xms60m -Xmx60m -Xmn10m"
local _, halves = measure "-Xms60m -Xmx60m -XX:NewRatio=1"
local _, wide = measure "-Xms60m -Xmx60m -XX:SurvivorRatio=2"
local parallel = measure "-Xms1024m -Xmx1024m -XX:+UseParallelGC"
moonjar.table(rows, { "flags", "eden", "survivor", "old", "totalMemory", "maxMemory" })

print [[

With no flags, on this machine of 4 GB, the heap starts at 1/64 of RAM and may grow to 1/4. Old is twice
the size of young (NewRatio), unless -Xmn fixes young. Eden is eight times one survivor (SurvivorRatio).

One survivor space is always empty, so Java leaves it out. That is why the last row, the Parallel
collector's, is short of 1024 MB: (262144K + 43520K + 699392K) * 1024 = 1029177344.

When -Xms is less than -Xmx, the heap grows as it must. Grow keeps 40 MB, under -Xms8m -Xmx128m:
]]
local vm <close> = moonjar.new { java = java, flags = { "-Xms8m", "-Xmx128m" } }
local growth = { { after = "the start", size = vm:memory().heap.committed } }
vm:on("gc_end", function(e)
  if e.kind == "full" then
    growth[#growth + 1] = { after = "full collection " .. #growth, live = e.after, size = vm:memory().heap.committed }
  end
end)
assert.completes(vm:run "Grow")
moonjar.plot { rows = growth, x = "after", y = { "live", "size" }, unit = "bytes", title = "The heap after" }
print "\nEach step cost a full collection, which is why servers often set -Xms to -Xmx."

assert.equal(moonjar.bytes "4g" / 64, default.heap.committed + default.to.committed)
assert.equal(moonjar.bytes "4g" / 4, default.heap.max + default.to.max)
assert.equal(moonjar.bytes "8m", fixed_young.eden.committed)
assert.equal(moonjar.bytes "30m", halves.old.committed)
assert.equal(2 * wide.from.committed, wide.eden.committed)
assert.same({ "262144K", "43520K", "699392K", 1029177344 },
  { parallel.eden, parallel.survivor, parallel.old, parallel.maxMemory })
assert.is_true(#growth > 3 and growth[#growth].size > 5 * growth[1].size)
