-- Classes defined in a loop fill 20 MB of metaspace, because their loaders are kept: "Metaspace".
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  import java.util.*;

  public class Define {
    public static class Plugin {}

    static class Loader extends ClassLoader {
      Class<?> define(byte[] code) { return defineClass(null, code, 0, code.length); }
    }

    public static void main(String[] args) throws Exception {
      boolean keep = args[0].equals("keep");
      byte[] code = Define.class.getResourceAsStream("Define$Plugin.class").readAllBytes();
      List<Class<?>> classes = new ArrayList<>();
      int count = 0;
      try {
        for (; count < 10_000; count++) {
          Class<?> plugin = new Loader().define(code);
          if (keep) classes.add(plugin);
        }
      } finally {
        System.out.print(count);
      }
    }
  }]]

print "Define loads one small class 10,000 times, each in a new loader, under -XX:MaxMetaspaceSize=20m."
print "It keeps the classes, and a class keeps its loader.\n"
local vm <close> = moonjar.new { java = java, heap = "64m", metaspace = "20m" }
local result = vm:run("Define", "keep")
assert.runs_out_of("metaspace", result)
print(result.stderr)

local usage = result.oom.memory.metaspace
print(("That was after %s classes. The limit counts what is committed, and each loader commits 6 KB however little it")
  :format(result.stdout))
print "uses. The heap has room to spare:\n"
local rows = {}
for i, space in ipairs { "metaspace", "heap" } do
  rows[i] = { space = space }
  for name, bytes in pairs(result.oom.memory[space]) do rows[i][name] = moonjar.format_bytes(bytes) end
end
moonjar.table(rows, { "space", "used", "committed", "max" })

print "\nThe control drops each class, so a full collection can unload it with its loader."
local control <close> = moonjar.new { java = java, heap = "64m", metaspace = "20m" }
local fixed = control:run("Define", "drop")
assert.completes(fixed)
print(("It defines all %s under the same limit."):format(fixed.stdout))

assert.equal("Metaspace", result.oom.message)
assert.is_true(usage.committed > moonjar.bytes "19m" and usage.used < usage.committed / 2)
assert.is_true(tonumber(result.stdout) < 5000)
assert.equal("10000", fixed.stdout)
