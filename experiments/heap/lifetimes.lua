-- Most objects die young: the share of a real workload's allocation that survives to each age.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  import java.util.*;
  import java.util.regex.*;

  // Parses a web server's log, keeps each visitor's session for a while, and counts the pages.
  public class Visits {
    public static void main(String[] args) {
      Pattern format = Pattern.compile("(\\S+) GET (\\S+) (\\d+)");
      Map<String, Integer> hits = new TreeMap<>();
      Map<String, List<String>> sessions = new LinkedHashMap<>(16, 0.75f, true) {
        protected boolean removeEldestEntry(Map.Entry<String, List<String>> eldest) { return size() > 500; }
      };
      Random random = new Random(1);
      System.gc(); // moves what was made at startup to the old generation
      for (int i = 0; i < 12_000; i++) {
        String line = String.format("10.0.0.%d GET /page/%d 200", i / 8 + random.nextInt(300), random.nextInt(400));
        Matcher fields = format.matcher(line);
        if (!fields.matches()) throw new AssertionError(line);
        hits.merge(fields.group(2), 1, Integer::sum);
        sessions.computeIfAbsent(fields.group(1), visitor -> new ArrayList<>()).add(fields.group(2));
      }
    }
  }]]

local OLDEST = 10

local vm <close> = moonjar.new {
  java = java, heap = "20m", young = "2m", flags = { "-XX:SurvivorRatio=2", "-XX:TargetSurvivorRatio=100" },
}
local collections, used = {}, 0
vm:on("gc_end", function(e)
  if e.kind == "minor" then collections[#collections + 1] = { born = e.before - used, ages = e.ages } end
  used = e.after
end)
assert.completes(vm:run "Visits")

-- What was born before collection i has age n after collection i + n - 1.
local rows, born = {}, 0
for i = 1, #collections - OLDEST + 1 do
  born = born + collections[i].born
  for age = 1, OLDEST do
    rows[age] = rows[age] or { age = age, bytes = 0 }
    rows[age].bytes = rows[age].bytes + collections[i + age - 1].ages[age]
  end
end
rows = { { age = 0, bytes = born }, table.unpack(rows) }
for _, row in ipairs(rows) do row.alive = math.floor(1000 * row.bytes / born + 0.5) / 10 end

print(([[
Visits formats and parses 12,000 lines of a log, with a cache of sessions and a table of totals. An
object's age is the number of minor collections that it has survived. There is one for each megabyte
here, and this follows the first %s through ten of them.
]]):format(moonjar.format_bytes(born)))
moonjar.plot { rows = rows, x = "age", y = "alive", unit = "%", title = "Bytes still alive, by age" }

print(([[

%.0f%% is dead before its first collection: builders, matchers, boxes. Sessions last a few more, and the
totals last for ever. Generations exist because of this curve. Collecting only the young finds nearly
all of the garbage, and copies very little.]]):format(100 - rows[2].alive))

assert.is_true(rows[2].alive < 15)
assert.is_true(rows[#rows].alive > 0 and rows[#rows].alive < rows[2].alive / 2)
for age = 1, OLDEST do assert.is_true(rows[age + 1].bytes <= rows[age].bytes) end
