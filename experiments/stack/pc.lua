-- The program counter, step by step through an if. Each thread has its own, and a native frame has none.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  public class Counter {
    static int larger(int a, int b) {
      int result;
      if (a > b) result = a;
      else result = b;
      return result;
    }

    static void rest(boolean left) {
      try {
        if (left) Thread.sleep(1000);
        else Thread.sleep(2000);
      } catch (InterruptedException e) {}
    }

    public static void main(String[] args) {
      larger(7, 3);
      larger(2, 5);
      new Thread(() -> rest(true), "left").start();
      new Thread(() -> rest(false), "right").start();
    }
  }]]

local vm <close> = moonjar.new { java = java }
local calls = {}
vm:on("enter", { class = "Counter", method = "larger" }, function() calls[#calls + 1] = {} end)
vm:on("instruction", { class = "Counter", method = "larger" }, function(e)
  local locals = e.frame.locals
  table.insert(calls[#calls], {
    pc = e.frame.pc, instruction = e.opcode, operands = "[" .. table.concat(e.frame.operands, ", ") .. "]",
    a = locals[0], b = locals[1], result = locals[2],
  })
end)
vm:start "Counter"
vm:continue { idle = true }

print [[
The pc is the offset of the instruction that a thread is at. This is every step of

    if (a > b) result = a; else result = b; return result;

with the operand stack and the locals as they are before it.]]
for _, steps in ipairs(calls) do
  print(("\nlarger(%d, %d):"):format(steps[1].a, steps[1].b))
  moonjar.table(steps, { "pc", "instruction", "operands", "a", "b", "result" })
end

print [[

A branch is nothing more than a change to the pc: if_icmple falls through to 5, or jumps to 10.

A thread can be set aside at any moment, so each has a pc of its own. Two are now in one method, rest,
at different places. Each has called Thread.sleep, which is native: with no bytecode, it has no pc.
]]
local rows = {}
for _, thread in ipairs(vm:threads()) do
  if thread.name == "left" or thread.name == "right" then
    for _, frame in ipairs { thread.frame, thread.frame.caller } do
      rows[#rows + 1] = { thread = thread.name, frame = frame.method, pc = frame.pc < 0 and "none" or frame.pc }
    end
  end
end
moonjar.table(rows, { "thread", "frame", "pc" })

local function column(list, key) return require "pl.tablex".imap(function(row) return row[key] end, list) end
assert.same({ 0, 1, 2, 5, 6, 7, 12, 13 }, column(calls[1], "pc"))
assert.same({ 0, 1, 2, 10, 11, 12, 13 }, column(calls[2], "pc"))
assert.equal("[7, 3]", calls[1][3].operands)
assert.same({ "none", 7, "none", 16 }, column(rows, "pc"))
