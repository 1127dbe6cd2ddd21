-- A loader, its classes and their metaspace go together, at a full collection that MetaspaceSize sets off.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  import java.util.*;

  public class Unload extends ClassLoader {
    public static class Plugin {}

    static byte[] code;

    static Class<?> load() throws Exception {
      if (code == null) code = Unload.class.getResourceAsStream("Unload$Plugin.class").readAllBytes();
      return new Unload().defineClass(null, code, 0, code.length);
    }

    static Object instance() throws Exception { return load().getConstructor().newInstance(); }

    public static void main(String[] args) throws Exception {
      List<Class<?>> kept = new ArrayList<>();
      for (int i = 0; i < 1500; i++) {
        Class<?> plugin = load();
        if (args[0].equals("keep")) kept.add(plugin);
      }
    }
  }]]

print "An object keeps its class, a class its loader, and a loader all of its classes. So one instance is enough:\n"
local vm <close> = moonjar.new { java = java }
local unloaded, steps = 0, {}
vm:on("class_unload", { class = "Unload$Plugin" }, function() unloaded = unloaded + 1 end)
local function collect(kind, description)
  vm:gc(kind)
  steps[#steps + 1] = { after = description, unloaded = unloaded, metaspace = vm:memory().metaspace.used }
end
local instance = vm:call("Unload", "instance")
collect("full", "a full collection, with an instance held")
vm:release(instance)
collect("minor", "a minor collection, with nothing held")
collect("full", "a full collection, with nothing held")
moonjar.table(steps, { "after", "unloaded", "metaspace" })

---Returns the committed metaspace at which each collection came.
local function run(mode, ...)
  local other <close> = moonjar.new { java = java, heap = "64m", flags = { "-XX:MetaspaceSize=2m", ... } }
  local thresholds = require "pl.List"()
  other:on("gc_start", function(e)
    if e.cause == "Metadata GC Threshold" then thresholds:append(other:memory().metaspace.committed) end
  end)
  assert.completes(other:run("Unload", mode))
  return thresholds
end

print [[

MetaspaceSize is not a size to start with. It is the level at which the VM first tries a full collection.
If that frees too little, the level rises to leave MinMetaspaceFreeRatio (40%) free. Unload loads 1,500
classes, each in a loader of its own, under -XX:MetaspaceSize=2m:
]]
local dropped, kept, eager = run "drop", run "keep", run("keep", "-XX:MinMetaspaceFreeRatio=65")
local function show(thresholds) return thresholds:map(moonjar.format_bytes):concat ", " end
moonjar.table({
  { classes = "dropped", ["full collections at"] = show(dropped) },
  { classes = "kept", ["full collections at"] = show(kept) },
  { classes = "kept, MinMetaspaceFreeRatio=65", ["full collections at"] = show(eager) },
}, { "classes", "full collections at" })
print "\nThat is why a large application has a few full collections as it starts, with its heap nearly empty."

assert.same({ 0, 0, 1 }, { steps[1].unloaded, steps[2].unloaded, steps[3].unloaded })
assert.is_true(steps[3].metaspace < steps[2].metaspace)
assert.is_true(#dropped >= 4 and select(2, dropped:minmax()) <= moonjar.bytes "2m")
assert.near(kept[1] / 0.6, kept[2], moonjar.bytes "128k")
assert.is_true(#eager < #kept)
