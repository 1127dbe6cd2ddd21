-- A list that is never emptied fills a 20 MB heap: "Java heap space".
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  import java.util.*;

  public class Fill {
    static class Row { long id, created, updated; }

    public static void main(String[] args) {
      boolean keep = args[0].equals("keep");
      List<Row> rows = new ArrayList<>();
      for (int i = 0; i < 2_000_000; i++) {
        rows.add(new Row());
        if (!keep && rows.size() == 1000) rows.clear();
      }
    }
  }]]

print "Fill makes two million rows of 40 bytes in a 20 MB heap (-Xms20m -Xmx20m), and keeps them in a list.\n"
local dump = os.tmpname()
local _cleanup <close> = setmetatable({}, { __close = function() os.remove(dump) end })
local vm <close> = moonjar.new { java = java, heap = "20m" }
vm:on("oom", function() vm:dump(dump) end)
local result = vm:run("Fill", "keep")
assert.runs_out_of("heap", result)
print(result.stderr)

print "The spaces at that moment, after two full collections have freed all that they could:\n"
local rows = {}
for i, space in ipairs { "eden", "from", "to", "old", "heap" } do
  local usage = result.oom.memory[space]
  rows[i] = { space = space, used = moonjar.format_bytes(usage.used), size = moonjar.format_bytes(usage.committed) }
end
moonjar.table(rows, { "space", "used", "size" })

local file <close> = assert(io.open(dump, "rb"))
local format, size = file:read(18), file:seek "end"
print(([[

The stack shows only who asked last. To find who holds the memory, you need a heap dump. This script wrote
one of %s at the error, as -XX:+HeapDumpOnOutOfMemoryError does, and deletes it again. VisualVM or
Eclipse MAT would lead you from it to what moonjar says at once:
]]):format(moonjar.format_bytes(size)))
print(result.verdict)

print "\nThe control makes the same rows in the same heap, but empties the list after each thousand."
local control <close> = moonjar.new { java = java, heap = "20m" }
local fixed = control:run("Fill", "clear")
assert.completes(fixed)
print(("It completes, with at most %s in use after a collection."):format(moonjar.format_bytes(fixed.peak.heap)))

assert.equal("Java heap space", result.oom.message)
assert.equal(1, result.exit_code)
assert.equal("JAVA PROFILE 1.0.2", format)
assert.matches("local rows in Fill.main", tostring(result.verdict), 1, true)
assert.is_true(result.peak.heap > moonjar.bytes "15m")
assert.is_true(fixed.peak.heap < moonjar.bytes "2m")
