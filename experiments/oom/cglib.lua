-- CGLib, with its cache off, makes a class for every proxy until 10 MB of metaspace are full.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local jars = { "/usr/share/java/cglib.jar", "/usr/share/java/asm.jar" }
assert(io.open(jars[1]), "this experiment needs CGLib: sudo apt install libcglib-java"):close()

local java = [[
  import net.sf.cglib.proxy.*;

  public class Proxies {
    public static class Service {}

    static int made, names;

    public static void main(String[] args) {
      MethodInterceptor passOn = (self, method, arguments, proxy) -> proxy.invokeSuper(self, arguments);
      for (; made < 3000; made++) {
        Enhancer enhancer = new Enhancer();
        enhancer.setSuperclass(Service.class);
        enhancer.setUseCache(args[0].equals("cache"));
        enhancer.setCallback(passOn);
        // Only for speed: by default, each class tries all the names before it.
        enhancer.setNamingPolicy((name, source, key, taken) -> name + "$$Proxy" + names++);
        enhancer.create();
      }
    }
  }]]

local function run(mode)
  local vm <close> = moonjar.new {
    java = java, classpath = jars, heap = "64m", metaspace = "10m",
    flags = { "--add-opens=java.base/java.lang=ALL-UNNAMED" },
  }
  local classes = 0
  vm:on("class_load", { class = "Proxies$Service$$*" }, function() classes = classes + 1 end)
  local result = vm:run("Proxies", mode)
  return result, { proxies = vm:statics("Proxies").made, classes = classes }
end

print [[
Frameworks make subclasses at run time, to wrap methods in transactions or logging. Proxies asks
CGLib for 3,000 proxies of one class, with setUseCache(false), under -XX:MaxMetaspaceSize=10m.
]]
local result, uncached = run "no cache"
assert.runs_out_of("metaspace", result)
print(result.verdict)

print [[

The program keeps no proxy, and that does not help. Each class belongs to the application's own
loader, and a class is unloaded only with its loader.
]]
print "The control leaves the cache on, so all the proxies share one class.\n"
local fixed, cached = run "cache"
assert.completes(fixed)
uncached.cache, uncached.metaspace = "off", moonjar.format_bytes(result.peak.metaspace)
cached.cache, cached.metaspace = "on", moonjar.format_bytes(fixed.peak.metaspace)
moonjar.table({ uncached, cached }, { "cache", "proxies", "classes", "metaspace" })

assert.equal("Metaspace", result.oom.message)
assert.is_true(uncached.classes >= uncached.proxies and uncached.proxies > 800)
assert.same({ 3000, 1 }, { cached.proxies, cached.classes })
