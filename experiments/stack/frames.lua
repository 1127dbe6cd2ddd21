-- A frame for each call: its slots, its return address, and the two ways in which it is popped.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  public class Shop {
    long total(int count, long price, double tax, int people) {
      return share((long) (count * price * tax), people);
    }

    static long share(long amount, int people) {
      return amount / people;
    }

    public static void main(String[] args) {
      Shop shop = new Shop();
      shop.total(3, 100, 1.5, 2);
      try {
        shop.total(3, 100, 1.5, 0);
      } catch (ArithmeticException e) {
        System.out.print("caught");
      }
    }
  }]]

local function stack_of(frame)
  return (frame.caller and stack_of(frame.caller) .. " > " or "") .. frame.method
end

local vm <close> = moonjar.new { java = java }
local events, slots, left = {}, {}, false
local function note(event, frame, detail)
  events[#events + 1] = { event = event, stack = stack_of(frame), detail = detail }
end
vm:on("enter", { class = "Shop" }, function(e)
  local caller = e.frame.caller
  note("push", e.frame, caller and ("%s waits at pc %d"):format(caller.method, caller.pc))
end)
vm:on("exit", { class = "Shop" }, function(e)
  note(e.object and "unwind" or "return", e.frame, e.object and "no handler here" or e.value)
  left = true
end)
vm:on("throw", { within = "Shop" }, function(e) note("throw", e.frame, e.class) end)
vm:on("instruction", { class = "Shop" }, function(e)
  if left and e.opcode ~= "lreturn" then note("go on", e.frame, ("at pc %d"):format(e.frame.pc)) end
  left = false
end)
vm:break_at("Shop.total", function(frame)
  for i, variable in ipairs(frame.variables) do
    slots[i] = { slot = variable.slot, name = variable.name, type = variable.descriptor }
  end
end)
local result = vm:run "Shop"

print [[
A frame holds one call's locals, in numbered slots. These are the slots of the instance method

    long total(int count, long price, double tax, int people)
]]
moonjar.table(slots, { "slot", "name", "type" })
print [[

Slot 0 is this, and the arguments follow. A long (J) or a double (D) takes two slots.

main calls total twice, and total calls share, which divides. The second time, it divides by zero.
]]
moonjar.table(events, { "event", "stack", "detail" })
print [[

The caller's pc is the return address: after a return it goes on just past its call instruction. An
exception returns nothing. It pops each frame whose exception table has no entry for that pc, and main's
table sends it to the catch block instead.]]

local function column(list, key) return require "pl.tablex".imap(function(row) return row[key] end, list) end
assert.same({ "this", "count", "price", "tax", "people" }, column(slots, "name"))
assert.same({ 0, 1, 2, 4, 6 }, column(slots, "slot"))
assert.matches("push push return return go on push push throw unwind unwind go on return$",
  table.concat(column(events, "event"), " "))
assert.equal("caught", result.stdout)
