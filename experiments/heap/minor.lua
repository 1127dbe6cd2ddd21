-- One minor collection: what lives in eden and "from" is copied to "to", and the survivor spaces swap.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  public class Minor {
    static byte[] veteran, dropped, newcomer;

    static void fillEden() {
      for (int i = 0; i < 70; i++) { byte[] garbage = new byte[100_000]; }
    }

    public static void main(String[] args) {
      System.gc(); // moves the JDK's own objects to the old generation, out of the picture
      veteran = new byte[200 * 1024];
      dropped = new byte[400 * 1024];
      fillEden(); // the first minor collection
      dropped = null;
      newcomer = new byte[600 * 1024];
      fillEden(); // the second, which is the one shown
    }
  }]]

local vm <close> = moonjar.new { java = java, heap = "20m", young = "10m", flags = { "-XX:SurvivorRatio=3" } }

local function draw()
  local memory, statics, rows = vm:memory(), vm:statics "Minor", {}
  for i, space in ipairs { "eden", "from", "to", "old" } do
    local used, size = memory[space].used, memory[space].committed
    local filled, names = (used + 128 * 1024) // (256 * 1024), {}
    for _, name in ipairs { "veteran", "newcomer" } do
      local facts = vm:inspect(statics[name])
      if facts.space == space then names[#names + 1] = ("%s (age %d)"):format(name, facts.age) end
    end
    rows[i] = {
      space, moonjar.format_bytes(used), ("█"):rep(filled) .. ("·"):rep(size // (256 * 1024) - filled),
      table.concat(names, ", "),
    }
  end
  moonjar.table(rows)
  return memory
end

print [[
New objects go in eden. When it is full, a minor collection copies what is still alive to the empty
survivor space. Minor has been through one, which left two arrays in "from". It has since dropped one of
them, made a new one, and filled eden with garbage again:
]]
local minors = 0
vm:on("gc_start", function(e)
  minors = minors + (e.kind == "minor" and 1 or 0)
  return minors == 2
end)
vm:start "Minor"
vm:continue()
local before = draw()

vm:on("gc_end", function() return true end)
local collection = assert(vm:continue().event)
print(("\nThe collection copies %s to \"to\", and then the two survivor spaces swap names:\n")
  :format(moonjar.format_bytes(collection.copied)))
local after = draw()

print(([[

It never touched the %s of garbage: eden and the old "from" are simply declared empty. So a minor
collection costs what survives it, and leaves the free memory in one piece.]])
  :format(moonjar.format_bytes(collection.before - collection.after)))

local statics = vm:statics "Minor"
assert.same({ 0, 0, 0 }, { before.to.used, after.to.used, after.eden.used })
assert.same({ 2, 1 }, { vm:inspect(statics.veteran).age, vm:inspect(statics.newcomer).age })
assert.near(moonjar.bytes "800k", collection.copied, moonjar.bytes "8k")
assert.equal(collection.copied, after.from.used)
assert.equal(before.old.used, after.old.used)
