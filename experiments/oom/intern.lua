-- Interned strings that are kept fill the heap, and leave metaspace as it was.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  import java.util.*;

  public class Intern {
    public static void main(String[] args) {
      boolean keep = args[0].equals("keep");
      List<String> kept = new ArrayList<>();
      for (int i = 0; i < 200_000; i++) {
        String text = Integer.toString(i).intern();
        if (keep) kept.add(text);
      }
    }
  }]]

local options = { java = java, heap = "6m", metaspace = "2m" }

print [[
Up to Java 6, interned strings lived in the permanent generation, and older books fill that with this
loop. Intern interns 200,000 strings and keeps them, under -Xmx6m and -XX:MaxMetaspaceSize=2m.
]]
local vm <close> = moonjar.new(options)
vm:start("Intern", "keep")
local before = vm:memory()
local result = vm:run()
assert.runs_out_of("heap", result)
print(result.stderr)

print "Since Java 7 they are ordinary objects in the heap, and the string table only points to them:\n"
local after, rows = result.oom.memory, {}
for i, space in ipairs { "heap", "metaspace" } do
  rows[i] = {
    space = space, ["at the start"] = moonjar.format_bytes(before[space].used),
    ["at the error"] = moonjar.format_bytes(after[space].used), max = moonjar.format_bytes(after[space].max),
  }
end
moonjar.table(rows, { "space", "at the start", "at the error", "max" })

print "\nThe table does not keep them alive either. The control interns as many, keeps none, and completes."
local control <close> = moonjar.new(options)

assert.equal("Java heap space", result.oom.message)
assert.is_true(after.metaspace.used - before.metaspace.used < moonjar.bytes "8k")
assert.completes(control:run("Intern", "drop"))
