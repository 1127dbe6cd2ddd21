-- Times the prompt's answers with 10,000 classes loaded, for the section "prompt". It prints, on standard error, the
-- median and the worst of some tries at the line or the completion in its argument.
local moonjar = require "moonjar"
local completion = require "moonjar.repl.completion"
local prompt = require "moonjar.repl"

local CLASSES, TRIES = 10000, 21

local vm <close> = moonjar.new {
  heap = "256m", sites = "all", flags = { "--add-modules=ALL-DEFAULT" },
  java = [[
    import java.nio.file.*;
    public class Many {
      static int turns;
      static void turn() {
        turns++;
      }
      public static void main(String[] args) throws Exception {
        int left = Integer.parseInt(args[0]);
        Path modules = FileSystems.getFileSystem(java.net.URI.create("jrt:/")).getPath("/modules");
        for (var files = Files.walk(modules).iterator(); left > 0; ) {
          Path file = files.next();
          if (!file.toString().endsWith(".class")) continue;
          String name = file.subpath(2, file.getNameCount()).toString().replace(".class", "").replace('/', '.');
          try {
            Class.forName(name, false, Many.class.getClassLoader());
            left--;
          } catch (ClassNotFoundException | LinkageError absent) {}
        }
        while (true) turn();
      }
    }]],
}
local first_turn = vm:break_at "Many.turn"
vm:start("Many", CLASSES)
vm:continue()
first_turn:remove()
assert(#vm:classes() >= CLASSES)
vm:record()

local repl = require "moonjar.repl.session".new()
repl.scope:set("vm", vm)
require "moonjar.repl.stops".report(repl)

local function try(line)
  local before, word = line:match "^(.-)(%S*)<Tab>$"
  if before then return assert(completion.complete(repl, word, before)[1]) end
  local event = vm.event
  local file <close> = assert(io.tmpfile())
  file:write(line):seek "set"
  prompt.read_all(repl, file)
  assert(vm.event ~= event)
end

local times = {}
for i = 1, TRIES do
  local start = os.clock()
  try(arg[1])
  times[i] = 1000 * (os.clock() - start)
end
table.sort(times)
io.stderr:write(times[(TRIES + 1) // 2], " ", times[TRIES])
