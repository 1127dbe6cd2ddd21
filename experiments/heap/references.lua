-- Strong, soft, weak, final and phantom references, and when each lets go as memory gets tight.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  import java.lang.ref.*;
  import java.util.*;

  public class Strengths {
    static class Blob { byte[] data = new byte[2 << 20]; }

    static class Mortal extends Blob {
      protected void finalize() { finalized = true; }
    }

    static volatile boolean finalized;
    static ReferenceQueue<Blob> queue = new ReferenceQueue<>();

    static void report(String moment, boolean soft, boolean weak, boolean phantom, boolean mortal) {}

    public static void main(String[] args) throws Exception {
      Blob strong = new Blob();
      Reference<Blob> soft = new SoftReference<>(new Blob()), weak = new WeakReference<>(new Blob());
      Reference<Blob> phantom = new PhantomReference<>(new Blob(), queue);
      Reference<Blob> mortal = new PhantomReference<>(new Mortal(), queue);
      List<Blob> pressure = new ArrayList<>();
      for (String moment : List.of("at first", "one collection", "two collections", "heap nearly full")) {
        if (moment.contains("collection")) System.gc();
        if (moment.contains("full")) while (!soft.refersTo(null)) pressure.add(new Blob());
        Thread.sleep(100); // lets the Finalizer thread run
        report(moment, soft.refersTo(null), weak.refersTo(null), phantom.refersTo(null), mortal.refersTo(null));
      }
    }
  }]]

local vm <close> = moonjar.new { java = java, heap = "40m", young = "20m" }
local rows = {}
local function state(is_gone) return is_gone and "gone" or "alive" end
vm:break_at("Strengths.report", function(frame)
  local locals, finalized = frame.locals, vm:statics("Strengths").finalized
  rows[#rows + 1] = {
    moment = locals.moment, strong = state(#vm:why(frame.caller.locals.strong) == 0), soft = state(locals.soft),
    weak = state(locals.weak), phantom = state(locals.phantom),
    ["with finalize()"] = finalized and not locals.mortal and "finalized, still there" or state(locals.mortal),
    heap = moonjar.format_bytes(vm:memory().heap.used),
  }
end)
local result = vm:run "Strengths"

print "Five objects of 2 MB are each held in a different way, in a heap of 40 MB.\n"
moonjar.table(rows, { "moment", "strong", "soft", "weak", "phantom", "with finalize()", "heap" })
print [[

strong    is never cleared. The VM throws OutOfMemoryError first.
soft      is cleared before that error, or when it has not been used for a long while. It suits a cache.
weak      is cleared by the first collection that finds nothing stronger.
phantom   is too, but never gives its object back. It only tells a queue, so that something can clean up.
final     is the VM's own reference to an object with finalize(). The first collection has to keep the
          object for that method to run on, so it takes a second one to free it.]]

local function column(key) return require "pl.tablex".imap(function(row) return row[key] end, rows) end
assert.completes(result)
assert.same({ "alive", "alive", "alive", "alive" }, column "strong")
assert.same({ "alive", "alive", "alive", "gone" }, column "soft")
assert.same({ "alive", "gone", "gone", "gone" }, column "weak")
assert.same(column "weak", column "phantom")
assert.same({ "alive", "finalized, still there", "gone", "gone" }, column "with finalize()")
