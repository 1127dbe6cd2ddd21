-- A leak, or just too small a heap? An unbounded map and a bounded one fail with the same error.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  import java.util.*;

  public class Pages {
    static int limit;
    static Map<Integer, byte[]> cache = new LinkedHashMap<>(16, 0.75f, true) {
      protected boolean removeEldestEntry(Map.Entry<Integer, byte[]> eldest) { return size() > limit; }
    };

    static byte[] render(int page) { return new byte[10_000]; }

    public static void main(String[] args) {
      limit = args[0].equals("bounded") ? 1000 : Integer.MAX_VALUE;
      for (int page = 0; page < 6000; page++) cache.computeIfAbsent(page, Pages::render);
    }
  }]]

local function ending(result) return result.oom and result.oom.message or "completes" end

local function run(mode, heap)
  local vm <close> = moonjar.new { java = java, heap = heap }
  return vm:run("Pages", mode)
end

print [[
Pages keeps each page that it renders in a static map: either all of them, or the latest thousand.
In a heap of 8 MB both run out, and for both the evidence looks like this:
]]
local unbounded, bounded = run("unbounded", "8m"), run("bounded", "8m")
print(unbounded.verdict)

print "\nOne moment cannot tell them apart. Give both plenty of room, and watch what stays alive:\n"
local rows = {}
for _, mode in ipairs { "unbounded", "bounded" } do
  local vm <close> = moonjar.new { java = java, heap = "128m" }
  vm:break_at("Pages.render", function(frame)
    local page = frame.locals.page
    if page % 1000 ~= 500 then return end
    local row = rows[page // 1000 + 1] or { pages = page }
    vm:gc()
    rows[page // 1000 + 1], row[mode] = row, vm:memory().heap.used
  end)
  assert.completes(vm:run("Pages", mode))
end
moonjar.plot {
  rows = rows, x = "pages", y = { "unbounded", "bounded" }, unit = "bytes",
  title = "The heap after a full collection, by pages served",
}

local leak, cured = run("unbounded", "32m"), run("bounded", "32m")
print(([[

A leak grows with the work done, so more heap only puts the error off. The bounded map levels off, so
more heap cures it. With 32 MB, the unbounded one ends in "%s", and the bounded one %s.]])
  :format(ending(leak), ending(cured)))

assert.runs_out_of("heap", unbounded)
assert.runs_out_of("heap", bounded)
assert.matches("static Pages.cache", tostring(unbounded.verdict), 1, true)
assert.matches("static Pages.cache", tostring(bounded.verdict), 1, true)
assert.is_true(rows[6].unbounded > 3 * rows[2].unbounded)
assert.near(rows[2].bounded, rows[6].bounded, moonjar.bytes "20k")
assert.runs_out_of("heap", leak)
assert.completes(cured)
