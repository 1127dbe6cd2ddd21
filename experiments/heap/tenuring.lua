-- An object ages until MaxTenuringThreshold promotes it, or sooner if its survivor space is crowded.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  public class Age {
    static Object watched;
    static byte[] crowd;

    public static void main(String[] args) {
      System.gc(); // moves the JDK's own objects to the old generation, out of the picture
      watched = new Object();
      crowd = new byte[Integer.parseInt(args[0]) * 1024];
      for (int i = 0; i < 430; i++) { byte[] garbage = new byte[100_000]; }
    }
  }]]

---Shows each minor collection until the object is old, and returns how many that took.
local function follow(crowd, flag)
  local flags = { "-XX:MaxTenuringThreshold=4", flag }
  local vm <close> = moonjar.new { java = java, heap = "20m", young = "10m", flags = flags }
  local rows = {}
  vm:on("gc_end", function(e)
    if e.kind ~= "minor" then return false end
    local facts = vm:inspect(vm:statics("Age").watched)
    rows[#rows + 1] = {
      collection = #rows + 1, object = facts.space == "old" and "promoted" or "survivor, age " .. facts.age,
      ["survivor space"] = 100 * vm:memory().from.used // vm:memory().from.committed .. "%",
      ["next threshold"] = e.threshold,
    }
    return facts.space == "old"
  end)
  vm:start("Age", crowd)
  assert.equal("event", vm:continue().reason)
  moonjar.table(rows, { "collection", "object", "survivor space", "next threshold" })
  return #rows
end

print [[
Each minor collection that copies an object adds one to the age in its header. One that has reached the
threshold goes to the old generation instead. The most is 15, since the age has four bits.
Under -XX:MaxTenuringThreshold=4:
]]
local alone = follow(0)

print [[

That flag is only a ceiling. After each collection the VM picks the age at which survivors fill more than
half of their space (TargetSurvivorRatio). With 600 KB of company, in a space of 1 MB:
]]
local crowded = follow(600)

print "\nThe control has the same crowd, and -XX:TargetSurvivorRatio=90:\n"
local tolerant = follow(600, "-XX:TargetSurvivorRatio=90")

assert.same({ 5, 2, 5 }, { alone, crowded, tolerant })
