-- Three shortcuts to the old generation, and the full collection that comes when it may lack the room.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  public class Big {
    static byte[][] arrays = new byte[20][];

    // Each argument is the size of an array in KB, or "drop" to let go of those before it.
    public static void main(String[] args) {
      for (int i = 0; i < args.length; i++) {
        if (args[i].equals("drop")) java.util.Arrays.fill(arrays, null);
        else arrays[i] = new byte[Integer.parseInt(args[i]) * 1024];
      }
    }
  }]]

---Shows each array and collection, and returns them in a word each.
local function run(flags, ...)
  local vm <close> = moonjar.new { java = java, heap = "20m", young = "10m", flags = flags }
  local rows, story = {}, {}
  local function note(word, event)
    local memory, row = vm:memory(), { event = event }
    for _, space in ipairs { "eden", "from", "old" } do row[space] = moonjar.format_bytes(memory[space].used) end
    story[#story + 1], rows[#rows + 1] = word, row
  end
  vm:on("alloc", { min_size = "1m" }, function(e)
    local space = vm:inspect(e.object).space
    note(space, ("%s array, in %s"):format(moonjar.format_bytes(e.size), space))
  end)
  vm:on("gc_end", function(e) note(e.kind, e.kind .. " collection") end)
  assert.completes(vm:run("Big", ...))
  moonjar.table(rows, { "event", "eden", "from", "old" })
  return table.concat(story, " "), vm:memory()
end

print [[
Under -Xmx20m -Xmn10m, eden has 8 MB, each survivor space 1 MB, and the old generation 10 MB.

1. An array that is larger than eden can only be born old:
]]
local larger = run({}, 8500)

print "\n2. -XX:PretenureSizeThreshold=3m asks for the same from 3 MB up, to save copying such arrays:\n"
local pretenured = run({ "-XX:PretenureSizeThreshold=3m" }, 2048, 4096)

print "\n3. Survivors that do not fit the survivor space are promoted at their first collection:\n"
local overflowed, memory = run({}, 2048, 2048, 2048, 4096)

print [[

So a minor collection needs room in the old generation for whatever it may promote. If there is less than
it usually promotes, the VM does a full collection instead. (The log still shows an empty minor one.)
Here the first three arrays are dropped once they are old, and three more fill eden:
]]
local guaranteed = run({}, 2048, 2048, 2048, 2048, "drop", 2048, 2048, 2048)

assert.equal("old", larger)
assert.equal("eden old", pretenured)
assert.equal("eden eden eden minor eden", overflowed)
assert.is_true(memory.old.used > moonjar.bytes "6m")
assert.equal("eden eden eden minor eden eden eden minor full eden", guaranteed)
