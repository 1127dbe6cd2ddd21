-- Java and native frames share one stack: Java calls C through JNI, and the C calls Java back.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  import java.io.*;

  public class Open {
    public static void main(String[] args) {
      try {
        new FileInputStream("/no/such/file");
      } catch (FileNotFoundException e) {
        System.out.print(e.getMessage());
      }
    }
  }]]

print [[
Open opens a file that does not exist. FileInputStream.open0 is C, in the JDK's libjava.so. When open(2)
fails, that C calls back into Java, with JNI's NewObject, to construct the exception.
This is the stack inside that constructor, innermost first:
]]
local vm <close> = moonjar.new { java = java }
vm:start "Open"
vm:break_at "java.io.FileNotFoundException.<init>"
local stop = vm:continue()
local frame, rows, reason = stop.frame, {}, stop.frame.locals[2]
while frame do
  local is_native = frame.pc < 0
  rows[#rows + 1] = {
    frame = frame.class .. "." .. frame.method, code = is_native and "C" or "bytecode",
    pc = not is_native and frame.pc or nil,
  }
  frame = frame.caller
end
moonjar.table(rows, { "frame", "code", "pc" })

local result = vm:run()
print(([[

The C passed in strerror's text, "%s".

The specification allows a separate "native method stack". HotSpot has none: C frames lie between Java
frames on the thread's one stack, and -Xss limits both. An exception cannot unwind C, so it waits until
open0 has returned, and is thrown from there. main catches it:

    %s]]):format(reason, result.stdout))

assert.same({ frame = "java.io.FileInputStream.open0", code = "C" }, rows[2])
assert.same({ "bytecode", "bytecode", "Open.main" }, { rows[1].code, rows[3].code, rows[#rows].frame })
assert.equal("/no/such/file (No such file or directory)", result.stdout)
