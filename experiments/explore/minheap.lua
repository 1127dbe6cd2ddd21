-- The least heap that a program needs is more than what it keeps, and follows the data's shape.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  import java.util.*;

  public class Numbers {
    public static void main(String[] args) {
      int count = 400_000;
      Object kept = switch (args[0]) {
        case "int[]" -> new int[count];
        case "ArrayList" -> fill(new ArrayList<>(), count);
        default -> fill(new HashSet<>(), count);
      };
      System.gc();
    }

    static Object fill(Collection<Integer> numbers, int count) {
      for (int i = 0; i < count; i++) numbers.add(i);
      return numbers;
    }
  }]]

print "400,000 numbers, kept three ways. Each search runs the program a few times, under different limits.\n"
local rows, least = {}, {}
for i, shape in ipairs { "int[]", "ArrayList", "HashSet" } do
  local heap, live = moonjar.min_heap({ java = java }, "Numbers", shape)
  least[shape] = assert(heap, live)
  rows[i] = { shape = shape, live = moonjar.format_bytes(live), heap = moonjar.format_bytes(least[shape]) }
  assert.is_true(live < heap)
end
moonjar.table(rows, { "shape", "live", "heap" })

print "\nThe control: the HashSet completes in that heap, and runs out in one that is 2 MB smaller."
local enough <close> = moonjar.new { java = java, heap = least.HashSet }
assert.completes(enough:run("Numbers", "HashSet"))
local short <close> = moonjar.new { java = java, heap = least.HashSet - moonjar.bytes "2m" }
assert.runs_out_of("heap", short:run("Numbers", "HashSet"))

assert.is_true(least["int[]"] < least.ArrayList and least.ArrayList < least.HashSet)
