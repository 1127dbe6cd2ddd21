-- A plug-in is redeployed, and one forgotten listener keeps each old copy's loader, classes and statics.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local plugin = moonjar.compile [[
  import java.util.*;

  public class Plugin implements AutoCloseable {
    static byte[] templates = new byte[1 << 20];

    final List<Runnable> listeners;
    final Runnable listener = new Listener();
    final boolean tidy;

    static class Listener implements Runnable { public void run() {} }

    public Plugin(List<Runnable> listeners, boolean tidy) {
      this.listeners = listeners;
      this.tidy = tidy;
      listeners.add(listener);
    }

    public void close() { if (tidy) listeners.remove(listener); }
  }]]

local java = [[
  import java.net.*;
  import java.util.*;

  public class Host {
    static List<Runnable> listeners = new ArrayList<>();

    // Starts the plug-in from the working folder in a new loader, and stops it again.
    static ClassLoader deploy(boolean tidy) throws Exception {
      try (URLClassLoader loader = new URLClassLoader(new URL[] { new java.io.File("").toURI().toURL() })) {
        Object plugin = loader.loadClass("Plugin").getConstructors()[0].newInstance(listeners, tidy);
        ((AutoCloseable) plugin).close();
        return loader;
      }
    }
  }]]

local rows = {}

---Deploys five times, and returns the last loader.
local function redeploy(vm, tidy)
  local loader
  for _ = 1, 5 do
    loader = vm:call("Host", "deploy", tidy)
    vm:release(loader)
  end
  vm:gc()
  local memory = vm:memory()
  rows[#rows + 1] = {
    listener = tidy and "removed" or "forgotten", loaders = #vm:instances "java.net.URLClassLoader",
    heap = moonjar.format_bytes(memory.heap.used), metaspace = moonjar.format_bytes(memory.metaspace.used),
  }
  return loader
end

print [[
Host deploys a plug-in five times, each in a new loader that it closes and drops. The plug-in adds a
listener to the host's list. A full collection cannot free the loader:
]]
local vm <close> = moonjar.new { java = java, cwd = plugin, heap = "32m" }
local leaked = redeploy(vm, false)
local why = tostring(vm:why(leaked))
print(why)

print(([[

The listener is 16 bytes, and has no fields. But it keeps its class, which keeps its loader, which keeps
every class that it loaded and their statics: %s in all. The control removes it when it stops.
]]):format(moonjar.format_bytes(vm:retained(leaked))))
local control <close> = moonjar.new { java = java, cwd = plugin, heap = "32m" }
local freed = redeploy(control, true)
moonjar.table(rows, { "listener", "loaders", "heap", "metaspace" })

assert.matches("static Host.listeners.*Plugin$Listener", why)
assert.same({ 5, 0 }, { rows[1].loaders, rows[2].loaders })
assert.is_true(vm:retained(leaked) > moonjar.bytes "1m")
assert.collected(freed)
