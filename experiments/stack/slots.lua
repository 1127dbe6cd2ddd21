-- A local keeps its object alive after its scope has ended, until its slot is used again.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  public class Slots {
    static void inScope() {
      byte[] big = new byte[8 << 20];
      System.gc();
    }

    static void scopeEnded() {
      { byte[] big = new byte[8 << 20]; }
      System.gc();
    }

    static void slotReused() {
      { byte[] big = new byte[8 << 20]; }
      int other = 0;
      System.gc();
    }

    static void setToNull() {
      byte[] big = new byte[8 << 20];
      big = null;
      System.gc();
    }

    static void onOnePath(boolean wanted) {
      if (wanted) { byte[] big = new byte[8 << 20]; }
      System.gc();
    }

    public static void main(String[] args) {
      inScope();
      scopeEnded();
      slotReused();
      setToNull();
      onOnePath(true);
    }
  }]]

local vm <close> = moonjar.new { java = java, heap = "64m" }
local rows, kept = {}, {}
vm:on("gc_end", function(e)
  local frame = assert(e.frame.caller.caller) -- past Runtime.gc and System.gc
  local variable = frame.variables[#frame.variables]
  local value = frame.locals[variable.slot]
  if type(value) == "userdata" then value = "the array" end
  kept[frame.method] = e.after > moonjar.bytes "8m"
  rows[#rows + 1] = {
    method = frame.method, ["heap after"] = moonjar.format_bytes(e.after),
    ["last slot in use"] = ("%d: %s"):format(variable.slot, value or "null"),
    array = kept[frame.method] and "kept" or "freed",
  }
end)
assert.completes(vm:run "Slots")

print [[
Each method puts an 8 MB array in a local that it never reads, and calls System.gc():

    inScope      byte[] big = ...;
    scopeEnded   { byte[] big = ...; }
    slotReused   { byte[] big = ...; }  int other = 0;
    setToNull    byte[] big = ...;  big = null;
    onOnePath    if (wanted) { byte[] big = ...; }
]]
moonjar.table(rows, { "method", "last slot in use", "heap after", "array" })
print [[

Braces mean nothing at run time. The collector looks at slots, and a slot holds its reference until
something else is stored there. javac gives a finished variable's slot to the next one, so declaring
an int frees the array. In the last method the slot is set on only one of two paths that join, so no
code could read it, and it does not count.

That is how java -Xint behaves. Once the JIT has compiled a method, an object may go as soon as it has
been read for the last time, which is why setting locals to null is rarely of use.]]

assert.same({ inScope = true, scopeEnded = true, slotReused = false, setToNull = false, onOnePath = false }, kept)
