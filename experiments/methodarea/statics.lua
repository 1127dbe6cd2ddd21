-- Static fields are not in metaspace. They are at the end of the Class object, in the heap.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  public class Statics {
    static class None {}
    static class Four { static long a, b, c, d; }
    static class Holder { static byte[] data; }

    public static void main(String[] args) {
      new None();
      new Four();
      new Holder();
    }
  }]]

local vm <close> = moonjar.new { java = java, heap = "20m" }
assert.completes(vm:run "Statics")

print [[
Books put static variables in the method area. Since Java 7, HotSpot keeps them in the class's
java.lang.Class object, which is therefore larger for a class that has more:
]]
local rows = {}
for i, case in ipairs { { "None", "" }, { "Four", "long a, b, c, d" }, { "Holder", "byte[] data" } } do
  local facts = vm:inspect(vm:class("Statics$" .. case[1]))
  rows[i] = { class = case[1], statics = case[2], ["Class object"] = facts.size, space = facts.space }
end
moonjar.table(rows, { "class", "statics", "Class object", "space" })

local holder = vm:class "Statics$Holder"
local before = vm:memory()
vm:statics(holder).data = ("x"):rep(moonjar.bytes "4m")
vm:gc()
local after = vm:memory()
print(([[

A static holds only a reference, and its object is an ordinary one. After Holder.data = new byte[4 MB],
metaspace has grown by %d bytes, and the Class object keeps %s of heap alive:

%s

The collection has moved that Class object too, like any other. It is now in: %s.]]):format(
  after.metaspace.used - before.metaspace.used, moonjar.format_bytes(vm:retained(holder)),
  vm:why(vm:statics(holder).data), vm:inspect(holder).space))

assert.same({ 112, 112 + 4 * 8, 120 }, { rows[1]["Class object"], rows[2]["Class object"], rows[3]["Class object"] })
assert.same({ "eden", "old" }, { rows[3].space, vm:inspect(holder).space })
assert.equal(before.metaspace.used, after.metaspace.used)
assert.is_true(vm:retained(holder) > moonjar.bytes "4m")
