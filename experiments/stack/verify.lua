-- Bytecode whose operands have the wrong types is refused with VerifyError before any of it runs.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  public class Patch extends ClassLoader {
    public static class Sum {
      public static int add(int a, int b) { return a + b; }
    }

    // Loads Sum with the four bytes of add replaced, and calls it.
    static Object run(byte[] body) throws Exception {
      byte[] code = Patch.class.getResourceAsStream("Patch$Sum.class").readAllBytes();
      int start = new String(code, "ISO-8859-1").indexOf("\u001a\u001b\u0060\u00ac");
      System.arraycopy(body, 0, code, start, 4);
      Class<?> sum = new Patch().defineClass(null, code, 0, code.length);
      return sum.getMethod("add", int.class, int.class).invoke(null, 2, 3);
    }
  }]]

local OPCODES = {
  nop = 0x00, iload_0 = 0x1a, iload_1 = 0x1b, aload_0 = 0x2a, iadd = 0x60, fadd = 0x62, imul = 0x68, ireturn = 0xac,
}

local vm <close> = moonjar.new { java = java }
local rows, errors = {}, {}
for i, body in ipairs {
  "iload_0 iload_1 iadd ireturn",
  "iload_0 iload_1 imul ireturn",
  "iload_0 iload_1 fadd ireturn",
  "aload_0 iload_1 iadd ireturn",
  "iload_0 nop iadd ireturn",
  "iload_0 iload_1 iadd nop",
} do
  local bytes = body:gsub("(%S+) ?", function(name) return string.char(OPCODES[name]) end)
  local ran, outcome = pcall(vm.call, vm, "Patch", "run", bytes)
  errors[i] = not ran and outcome
  rows[i] = { ["body of add"] = body, ["add(2, 3)"] = ran and vm:value(outcome) or outcome.message:match "[^\n]*" }
end

print [[
Slots and operands carry no types at run time, and the interpreter checks none. That is safe because each
method is verified once, when its class is linked. javac compiles

    static int add(int a, int b) { return a + b; }

to the first row. The others change one byte of the class file.
]]
moonjar.table(rows, { "body of add", "add(2, 3)" })

print(([[

Multiplying is a different program, but a well-typed one. The others add ints as floats, use an int as a
reference, pop what was never pushed, and run off the end. In full, the first refusal is:

%s: %s]]):format(errors[3].class, (errors[3].message:gsub("\n$", ""))))

assert.same({ 5, 6 }, { rows[1]["add(2, 3)"], rows[2]["add(2, 3)"] })
for i = 3, #rows do assert.equal("java.lang.VerifyError", errors[i].class) end
assert.matches("^Bad type on operand stack", errors[3].message)
