-- Failing each allocation in turn shows which collections survive an OutOfMemoryError, and finds one that does not.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  import java.util.*;

  public class Sound {
    static int added;

    static void fill(Collection<Integer> all) { for (added = 0; added < 40; added++) all.add(1000 + added); }
    static void fill(Map<Integer, String> all) { for (added = 0; added < 40; added++) all.put(1000 + added, ""); }

    /** It still has every number whose addition returned. */
    static void check(Collection<Integer> all) {
      for (int i = 0; i < added; i++) {
        if (!all.contains(1000 + i)) throw new AssertionError(added + " were added, and its size is " + all.size());
      }
    }
    static void check(Map<Integer, String> all) { check(all.keySet()); }
  }]]

local vm <close> = moonjar.new { java = java, heap = "64m" }

local function sweep(class)
  local function try(collection)
    return function() vm:call("Sound", "fill", collection) end, function() vm:call("Sound", "check", collection) end
  end
  -- A first use loads classes, whose allocations are not the question here.
  for _, warm_up in ipairs { try(vm:call(class, "new")) } do warm_up() end
  local run, check = try(vm:call(class, "new"))
  return vm:sweep { area = "heap", run = run, check = check }
end

print "Each trial adds 40 numbers to a collection in a branch of the VM, with a different allocation failing.\n"
local rows, results = {}, {}
for i, class in ipairs { "ArrayList", "HashMap", "TreeMap", "concurrent.ConcurrentHashMap", "ArrayDeque" } do
  results[class] = sweep("java.util." .. class)
  rows[i] = { class = class, trials = results[class].trials, failures = #results[class].failures }
end
moonjar.table(rows, { "class", "trials", "failures" })

local failure = results.ArrayDeque.failures[1]
print "\nArrayDeque stores an element first, and grows afterwards. If that fails, its tail has met its head:\n"
print(failure)

assert.equal("grow", failure.stack[3].method)
assert.same({}, results.ArrayList.failures)
assert.same({}, results.TreeMap.failures)
