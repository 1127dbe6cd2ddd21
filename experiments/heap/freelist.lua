-- Compacting against sweeping: a heap that is half empty runs out from fragmentation alone.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  public class Holes {
    static byte[][] blocks = new byte[28][];

    static void allocate(int size) { blocks[0] = new byte[size]; }

    public static void main(String[] args) {
      System.gc();
      for (int i = 0; i < blocks.length; i++) blocks[i] = new byte[512 * 1024];
      for (int i = 0; i < blocks.length; i += 2) blocks[i] = null;
      System.gc();
      allocate(Integer.parseInt(args[0]));
    }
  }]]

local CELL = moonjar.bytes "256k"

local function draw(vm)
  local cells, free, largest = require "pl.tablex".new(vm:memory().old.committed // CELL, "█"), 0, 0
  for _, hole in ipairs(vm:holes()) do
    for i = hole.offset // CELL + 1, (hole.offset + hole.size) // CELL do cells[i] = "·" end
    free, largest = free + hole.size, math.max(largest, hole.size)
  end
  print(("    %s\n    %s free, and the largest piece is %s\n")
    :format(table.concat(cells), moonjar.format_bytes(free), moonjar.format_bytes(largest)))
  return free, largest
end

local function start(flag, size)
  local vm = moonjar.new {
    java = java, heap = "16m", young = "1m",
    flags = { flag, "-XX:PretenureSizeThreshold=100k", "-XX:MarkSweepDeadRatio=0" },
  }
  vm:break_at "Holes.allocate"
  vm:start("Holes", moonjar.bytes(size))
  vm:continue()
  return vm
end

print [[
Holes fills the old generation with arrays of 512 KB, drops every other one, and collects.
(█ is in use, and · is free.)

A compacting collector slides the survivors together, so allocating is only a bump of a pointer:
]]
local compacting <close> = start("-XX:-UseFreeListOldGen", "4m")
local _, compacted = draw(compacting)

print [[
A sweeping one moves nothing, and keeps a list of the holes to allocate from. CMS did this, until it was
removed in Java 14. moonjar does under -XX:+UseFreeListOldGen:
]]
local sweeping <close> = start("-XX:+UseFreeListOldGen", "4m")
local free, swept = draw(sweeping)

print "Then Holes asks for one more array:\n"
local modest <close> = start("-XX:+UseFreeListOldGen", "400k")
local results = { compacting:run(), sweeping:run(), modest:run() }
local rows = { { "compacted", "4 MB" }, { "free list", "4 MB" }, { "free list", "400 KB" } }
for i, result in ipairs(results) do rows[i][3] = result.oom and "OutOfMemoryError: " .. result.oom.message or "fits" end
moonjar.table(rows)
print "\n(CMS would fall back on one long compacting pause at this point. This free list never does.)"

assert.is_true(free > moonjar.bytes "7m" and swept < moonjar.bytes "2m" and compacted > moonjar.bytes "7m")
assert.completes(results[1])
assert.runs_out_of("heap", results[2])
assert.completes(results[3])
