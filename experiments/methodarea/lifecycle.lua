-- A class is loaded, verified, prepared, resolved and initialised, each as late as it can be.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  public class Life {
    static void look(String after) {}

    public static void main(String[] args) throws Exception {
      int limit = Config.LIMIT;
      look("reading the constant LIMIT");
      Class<?> config = Life.class.getClassLoader().loadClass("Config");
      look("loadClass");
      config.getDeclaredConstructors(); // reflection links a class
      look("linking");
      int port = Config.port;
      look("reading port");
      Config.describe();
      look("calling describe");
    }
  }

  class Config {
    static final int LIMIT = 10;
    static int port = 8080;
    static byte[] table = new byte[100_000];

    static String describe() { return Integer.toHexString(port).concat(" in hex"); }
  }]]

local vm <close> = moonjar.new { java = java }
local config, rows, metaspace = nil, {}, nil
vm:on("class_load", { class = "Config" }, function(e) config = e.object end)
vm:break_at("Life.look", function(frame)
  local row = { after = frame.locals.after, state = config and vm:state(config) or "unknown" }
  metaspace = metaspace or vm:memory().metaspace.used
  if config then
    local resolved = 0
    for _, constant in ipairs(vm:constants(config)) do
      if constant.kind:find "ref$" and constant.resolved then resolved = resolved + 1 end
    end
    row.resolved, row.metaspace, row.heap = resolved, vm:memory().metaspace.used - metaspace, vm:retained(config)
  end
  rows[#rows + 1] = row
end)
local first_write
vm:on("field_write", { class = "Config", field = "port" }, function(e)
  first_write = { method = e.frame.method, old = e.old, new = e.new }
end)
assert.completes(vm:run "Life")

print [[
Life uses this class a little more at each step:

    class Config {
      static final int LIMIT = 10;
      static int port = 8080;
      static byte[] table = new byte[100_000];
      static String describe() { ... }
    }

The table has the class's state, how many of its references to fields and methods are resolved, and the
bytes that it has added to each area.
]]
moonjar.table(rows, { "after", "state", "resolved", "metaspace", "heap" })
print(([[

A constant needs no class at all: javac copied the 10 into Life.

Loading       parses the file into metaspace, and makes the Class object in the heap.
Verifying     checks the bytecode (see stack/verify).
Preparing     gives each static its zero. These two are linking, and run none of its code.
Initialising  runs %s, at the first real use. It changed port from %d to %d, and made the array.
Resolving     turns each name into a pointer, whenever an instruction first needs it (see stack/linking).]])
  :format(first_write.method, first_write.old, first_write.new))

assert.same({ "unknown", "loaded", "linked", "initialised", "initialised" },
  require "pl.tablex".imap(function(row) return row.state end, rows))
assert.same({ method = "<clinit>", old = 0, new = 8080 }, first_write)
assert.is_true(rows[2].metaspace > 500 and rows[3].heap < 1000 and rows[4].heap > 100000)
assert.is_true(rows[3].resolved == 0 and rows[4].resolved > 0 and rows[5].resolved > rows[4].resolved)
