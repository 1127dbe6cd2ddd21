-- Before Java 8, classes lived in a permanent generation of fixed size: "PermGen space".
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  import java.util.*;

  public class Define {
    public static class Plugin {}

    static class Loader extends ClassLoader {
      Class<?> define(byte[] code) { return defineClass(null, code, 0, code.length); }
    }

    static int defined;

    public static void main(String[] args) throws Exception {
      byte[] code = Define.class.getResourceAsStream("Define$Plugin.class").readAllBytes();
      List<Class<?>> classes = new ArrayList<>();
      for (; defined < 5000; defined++) {
        Class<?> plugin = new Loader().define(code);
        if (args[0].equals("keep")) classes.add(plugin);
      }
    }
  }]]

local rows = {}
local function run(description, mode, flags)
  local vm <close> = moonjar.new { java = java, heap = "64m", flags = flags }
  local result = vm:run("Define", mode)
  rows[#rows + 1] = {
    run = description, classes = vm:statics("Define").defined,
    ending = result.oom and result.oom.message or "completes",
  }
  return result
end

print [[
The method area is the specification's name for where classes go. Up to Java 7, HotSpot made it a
"permanent generation", which always had a limit. Java 17 refuses its flags; moonjar obeys them.

Define loads one class 5,000 times, each in a new loader, under -XX:PermSize=4m -XX:MaxPermSize=4m.
]]
local permanent = { "-XX:PermSize=4m", "-XX:MaxPermSize=4m" }
local result = run("permanent generation, classes kept", "keep", permanent)
assert.runs_out_of("metaspace", result)
print(result.stderr)

print [[
Despite its name, that generation is collected: the first control drops each class, and completes.
The second keeps them in Java 8's metaspace, which by default grows as long as the machine allows.
]]
local dropped = run("permanent generation, classes dropped", "drop", permanent)
local modern = run("metaspace, classes kept", "keep", {})
moonjar.table(rows, { "run", "classes", "ending" })

assert.equal("PermGen space", result.oom.message)
assert.completes(dropped)
assert.completes(modern)
