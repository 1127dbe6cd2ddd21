-- Use after free, double free, an overrun and a leak through Unsafe, each named with its stacks.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  import java.lang.reflect.Field;
  import sun.misc.Unsafe;

  public class Misuse {
    static Unsafe unsafe;

    static long open() { return unsafe.allocateMemory(64); }
    static void close(long block) { unsafe.freeMemory(block); }

    static void useAfterFree() { long block = open(); close(block); unsafe.getLong(block); }
    static void doubleFree() { long block = open(); close(block); close(block); }
    static void overrun() { long block = open(); unsafe.putLong(block + 60, 1); }
    static void leak() { long block = open(); unsafe.putLong(block, 1); }
    static void correct() { long block = open(); unsafe.putLong(block + 56, 1); close(block); }

    static {
      try {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        unsafe = (Unsafe) field.get(null);
      } catch (ReflectiveOperationException e) {
        throw new AssertionError(e);
      }
    }
  }]]

print [[
Memory from Unsafe has C's faults. On HotSpot they read rubbish, damage something else, or crash the
process some time later. moonjar knows every block, and throws at the faulty access.]]
local vm <close> = moonjar.new { java = java }
local messages = {}
for _, method in ipairs { "useAfterFree", "doubleFree", "overrun" } do
  local succeeded, error = pcall(vm.call, vm, "Misuse", method)
  assert.is_false(succeeded)
  messages[method] = error.message
  print(("\n%s():\n%s: %s"):format(method, error.class, error.message:gsub("\n\t\t[js][du][kn]%.[^\n]*", "")))
end

print "\nA leak throws nothing. It shows when the call is repeated, which is what assert.no_leak does.\n\nleak():"
local passed, report = pcall(assert.no_leak, vm, function() vm:call("Misuse", "leak") end)
print((tostring(report):gsub("^.-expected no leak, but ", "")))

print "\nThe control, correct(), stays in its block and frees it once. It neither throws nor leaks."
assert.no_leak(vm, function() vm:call("Misuse", "correct") end)

assert.matches("^use after free.*allocated by.*Misuse.open.*freed by.*Misuse.close", messages.useAfterFree)
assert.matches("^double free.*allocated by.*Misuse.open.*freed by.*Misuse.close", messages.doubleFree)
assert.matches("^out of bounds.*offset 60 of the 64%-byte block.*Misuse.open", messages.overrun)
assert.is_false(passed)
assert.matches("Misuse.open", tostring(report))
