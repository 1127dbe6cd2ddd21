-- A nearly full heap that still allocates does little but collect: "GC overhead limit exceeded".
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  import java.util.*;

  public class Leak {
    static int added;

    public static void main(String[] args) {
      Map<Integer, String> map = new HashMap<>();
      for (; ; added++) map.put(added, "v".concat(Integer.toString(added)));
    }
  }]]

local function run(flag)
  local vm <close> = moonjar.new { java = java, heap = "6m", flags = { "-XX:+UseParallelGC", flag } }
  local rows, added = {}, 0
  vm:start "Leak"
  local statics = vm:statics "Leak"
  vm:on("oom", function() return true end)
  vm:on("gc_end", function(e)
    rows[#rows + 1] = {
      collection = #rows + 1, kind = e.kind, ["entries since the last"] = statics.added - added,
      freed = moonjar.format_bytes(e.before - e.after), live = moonjar.format_bytes(e.after),
    }
    added = statics.added
  end)
  vm:continue()
  return vm:result(), rows
end

print [[
Leak adds entries to a map, and makes a little garbage with each, in 6 MB under -XX:+UseParallelGC.
Each collection frees that garbage, so there is always room for a few more entries, but ever fewer:
]]
local result, rows = run "-XX:+UseGCOverheadLimit"
assert.runs_out_of("heap", result)
moonjar.table(rows, { "collection", "kind", "entries since the last", "freed", "live" })

print(([[

java.lang.OutOfMemoryError: %s

The Parallel collector gives up when collecting takes over 98%% of the time and leaves under 2%% of the
heap free, several times in a row.]]):format(result.oom.message))

local control, all_rows = run "-XX:-UseGCOverheadLimit"
print(([[

Switching the check off cures nothing. With -XX:-UseGCOverheadLimit the program crawls on for %d
collections instead of %d, and ends in "%s".]]):format(#all_rows, #rows, control.oom.message))

assert.equal("GC overhead limit exceeded", result.oom.message)
assert.equal("Java heap space", control.oom.message)
assert.is_true(#all_rows > #rows)
