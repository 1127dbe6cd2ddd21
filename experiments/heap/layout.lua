-- What an object is made of: a header, fields in the VM's own order, and padding.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  public class Shapes {
    static class Order { boolean paid; long id; Object customer; short items; int price; }

    static Object[] samples = { new Order(), new byte[9], new Object(), 1000, 1000L, new int[0], new Object[7] };

    static void look(Object object, String moment) {}

    public static void main(String[] args) {
      Object order = samples[0];
      look(order, "new");
      order.hashCode();
      look(order, "after hashCode()");
      synchronized (order) { look(order, "inside synchronized"); }
      for (int i = 0; i < 100; i++) { byte[] garbage = new byte[100_000]; }
      look(order, "after two minor collections");
    }
  }]]

local vm <close> = moonjar.new { java = java, heap = "32m", young = "6m", flags = { "-XX:SurvivorRatio=4" } }
local headers = {}
vm:break_at("Shapes.look", function(frame)
  local facts = vm:inspect(frame.locals.object)
  headers[#headers + 1] = {
    moment = frame.locals.moment, hash = facts.hash and ("0x%08x"):format(facts.hash) or "none", age = facts.age,
    lock = facts.locked_by or "free", class = facts.class,
  }
end)
assert.completes(vm:run "Shapes")
local samples = vm:statics("Shapes").samples

print "class Order { boolean paid; long id; Object customer; short items; int price; } is laid out as:\n"
local order, offsets = vm:inspect(samples[0]), {}
moonjar.table(order.layout, { "offset", "size", "name" })
for _, part in ipairs(order.layout) do offsets[part.name] = part.offset end

print [[

The VM sorts the fields, widest first and references last, and aligns each to its own width. The int
fills the gap before the long. A reference takes 4 bytes, in heaps under 32 GB.

The header is a mark word of 8 bytes and a class pointer of 4. The mark word holds the object's state:
]]
moonjar.table(headers, { "moment", "hash", "age", "lock", "class" })

print "\nAn array adds its length, and every size is rounded up to 8. A byte[9] is:\n"
moonjar.table(vm:inspect(samples[1]).layout, { "offset", "size", "name" })

print "\nSo small objects are mostly overhead:\n"
local rows, sizes = {}, {}
for i, name in ipairs { "byte[9]", "Object", "Integer", "Long", "int[0]", "Object[7]" } do
  sizes[i] = vm:inspect(samples[i]).size
  rows[i] = { object = name, bytes = sizes[i] }
end
moonjar.table(rows, { "object", "bytes" })

assert.same({ 12, 16, 24, 26, 28 }, { offsets.price, offsets.id, offsets.items, offsets.paid, offsets.customer })
assert.same({ 32, 16, 16, 24, 16, 48 }, sizes)
assert.same({ "none", "main", "free", 2 }, { headers[1].hash, headers[3].lock, headers[4].lock, headers[4].age })
assert.is_true(headers[2].hash ~= "none" and headers[2].hash == headers[4].hash)
