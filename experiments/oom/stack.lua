-- Endless recursion: how deep it gets depends on the size of the stack and the size of a frame.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  public class Recurse {
    static int depth;

    static void small() {
      depth++;
      small();
    }

    static void large() {
      long a = 1, b = 2, c = 3, d = 4, e = 5; // ten slots
      depth++;
      large();
    }

    static void bounded() {
      if (++depth < 200) bounded();
    }

    public static void main(String[] args) {
      switch (args[0]) {
        case "small" -> small();
        case "large" -> large();
        default -> bounded();
      }
    }
  }]]

local function run(stack, method)
  local vm <close> = moonjar.new { java = java, stack = stack }
  local result = vm:run("Recurse", method)
  return result, vm:statics("Recurse").depth
end

print "Each call pushes a frame on its thread's stack. Recurse.small calls itself for ever, at -Xss128k.\n"
local result, depth = run("128k", "small")
assert.runs_out_of("stack", result)
print(result.stderr:match(("[^\n]*\n"):rep(4)) .. ("\t... and so on, %d calls deep\n"):format(depth))

print [[
That is not an OutOfMemoryError: the stack's size was fixed when the thread began.
A larger stack holds more frames, and a method with more locals has larger ones.
]]
local rows = {}
for i, stack in ipairs { "128k", "256k", "512k", "1m" } do
  rows[i] = { stack = "-Xss" .. stack }
  rows[i]["no locals"], rows[i]["five longs"] = select(2, run(stack, "small")), select(2, run(stack, "large"))
end
moonjar.plot { rows = rows, x = "stack", y = { "no locals", "five longs" }, title = "Calls before the overflow" }

local function frame_size(kind) return math.floor(moonjar.bytes "512k" / (rows[4][kind] - rows[3][kind]) + 0.5) end
print(([[

From the last two sizes, a frame takes %d bytes with no locals and %d with ten slots: 8 for each slot.
About 100 KB of every stack are guard pages and room for the VM, which is why 128k holds so little.
These are the interpreter's figures (java -Xint). Compiled frames are smaller.

The control stops at a depth of 200, and completes at -Xss128k.]])
  :format(frame_size "no locals", frame_size "five longs"))

assert.equal("java.lang.StackOverflowError", result.error.class)
assert.same({ 88, 168 }, { frame_size "no locals", frame_size "five longs" })
assert.completes((run("128k", "bounded")))
