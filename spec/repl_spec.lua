local commands = require "moonjar.repl.commands"
local contains = require "spec.support.text".contains
local moonjar = require "moonjar"
local paths = require "spec.support.paths"
local process = require "spec.support.process"
local Sandbox = require "spec.support.sandbox"
local Terminal = require "spec.support.terminal"
local utils = require "pl.utils"

local SHOP = [[
package app;
import java.util.*;
public class Shop {
    static class Row {
        int id; char grade = 'A'; float weight = 0.1f; Row next = this; Thread.State state = Thread.State.NEW;
        byte[] data = new byte[1000];
        Row(int id) { this.id = id; }
    }
    static Map<String, Row> cache = new LinkedHashMap<>();
    static int count;
    static Row put(String key) {
        Row row = new Row(count++);
        cache.put(key, row);
        return row;
    }
    public static void main(String[] args) throws Exception {
        List<Object> list = new ArrayList<>(List.of(1, "t\033wo", 3.0, new int[] {4, 5}, new TreeSet<>(Set.of('x'))));
        list.add(list);
        for (int i = 0; i < 3; i++)
            put("k" + i);
        String job = args.length > 0 ? args[0] : "x".repeat(300);
        if (job.equals("fill")) while (count < 12000) put("key" + count);
        if (job.equals("read")) System.out.println("got " + new Scanner(System.in).nextLine());
        if (job.equals("spin")) { System.out.println("spinning"); while (true) count++; }
        if (job.equals("throw")) try (Scanner in = new Scanner("")) { fail(); } finally { count = 0; }
        if (job.equals("lock")) synchronized (cache) { lock(); }
        System.out.print("done");
    }
    static void fail() {
        try { Integer.parseInt("x"); } catch (NumberFormatException e) { count++; }
        throw new IllegalStateException("no stock");
    }
    static void lock() throws Exception {
        Thread other = new Thread(() -> { synchronized (cache) { count++; } }, "other");
        other.start();
        other.join();
    }
}]]

describe("moonjar debug", function()
  local sandbox, classes
  local used = {}

  lazy_setup(function()
    sandbox = Sandbox.new { ["src/app/Shop.java"] = SHOP }
    classes = moonjar.compile(SHOP)
  end)
  lazy_teardown(function() sandbox:remove() end)

  local function debug(job)
    return { "debug", "-Xmx10m", "-cp", classes, "app.Shop", job }
  end

  -- Pipes in the first of each pair, and checks that the answer to it has the rest. Returns the answers.
  local function converse(arguments, exchanges)
    local lines = {}
    for i, exchange in ipairs(exchanges) do lines[i] = exchange[1] .. "\n" end
    arguments.stdin = table.concat(lines)
    local outcome = sandbox:run({ "sh", "-c", 'exec "$@" 2>&1', "sh", paths.moonjar }, arguments)
    assert.equal(0, outcome.code, outcome.stdout)
    local answers = { [0] = outcome.stdout:match "^(.-)%(moonjar%) " }
    local at = 0
    for answer in (outcome.stdout:gsub("%(moonjar%) [^\n]*\n", "\0\1") .. "\0"):gmatch "\1([^\0]*)" do
      at = at + 1
      answers[at] = answer
    end
    assert.equal(#exchanges, at, outcome.stdout)
    for i, exchange in ipairs(exchanges) do
      used[commands.named(exchange[1]:match "^%S*") or false] = true
      for j = 2, #exchange do contains(exchange[j], answers[i]) end
    end
    return answers
  end

  local function moment(text)
    return text:match "tick %d+, fingerprint %x+"
  end

  it("stops at breakpoints of every kind", function()
    local answers = converse(debug(), {
      { "break Row.new if id == 1", "Breakpoint 1 at app.Shop$Row.<init> if id == 1 (pending" },
      { "tbreak Shop.java:14", "Temporary breakpoint 2" },
      { "continue", "Temporary breakpoint 2 at app.Shop.put(Shop.java:14)", "=>   14          return row;" },
      { "", "Breakpoint 1 at app.Shop$Row.<init>" },
      { "break Shop.put@3", "Breakpoint 3" },
      { "disable 3", "Disabled 3" },
      { "breakpoints", "disabled", "shortage", "uncaught" },
      { "enable 3", "Enabled 3" },
      { 'condition 3 key != "k1" && count > 1', "if key !=" },
      { "c", "Breakpoint 3" },
      { "frame.pc .. key", '"3k2"' },
      { "delete", "Deleted 1", "Deleted 3" },
      { "break Shop:2", "nearest is line 3" },
      { "c", "done\n", "never bound", "exited with code 0" },
      { "run", "Starting again", "exited with code 0" },
      { "start", "Stopped at app.Shop.main" },
      { "detach", "done" },
    })
    contains("=>   17          List<Object> list", answers[0])
  end)

  it("steps, and shows frames and code", function()
    converse(debug(), {
      { "display count", "1: count = 0" },
      { "until 20", "=>   20", "1: count = 0" },
      { "undisplay 1" },
      { "step", "app.Shop.put(Shop.java:12)" },
      { "stepi", "=>    3: dup", "operand stack: Shop$Row $1  <- top" },
      { "slots", 'key   String  "k0"' },
      { "disassemble", "line 12: Row row", "=>    3: dup", "// Field app/Shop.count:I" },
      { "disassemble Shop.main", "newarray        int", 'String "fill"', "iinc            2, 1" },
      { "next 2", "=>   14" },
      { "backtrace", "=> #0   app.Shop.put(Shop.java:14)", "#1   app.Shop.main(Shop.java:20)" },
      { "up", "#1  app.Shop.main" },
      { "print i", "i = 0" },
      { "down", "#0  app.Shop.put" },
      { "frame 2", "from 0 to 1" },
      { "finish", "It returned Shop$Row $1" },
      { "until", "=>   21" },
      { "list", "16      public static", "=>   21" },
      { "", "26  " },
      { "list Shop.put", "12          Row row" },
      { "step -jdk", "java.lang.String.repeat" },
      { "classes", "app.Shop\napp.Shop$Row\n2 of" },
      { "class Row", "app.Shop$Row extends java.lang.Object", "byte[] data", "void <init>(int)" },
      { "info frame", "#0  java.lang.String.repeat" },
    })
  end)

  it("prints values by their contents, and changes them when told to", function()
    converse(debug(), {
      { "until 22" },
      { "print list", '"t\\u001bwo"', "3.0", "(length 2) [4, 5]", "(size 1) ['x']", "ArrayList $1 (cycle)" },
      { "print cache", "(size 3)", '"k2" = Shop$Row', "grade = 'A', weight = 0.1, ...}" },
      { "print cache.head.value", "(cycle)", "NEW" },
      { "print $2[1] + #$2", "= 7" },
      { "print cache.head.value.data", "(length 1,000) [0, 0,", "...]" },
      { "print job", '"... (300 characters)' },
      { "print -all job", ("x"):rep(300) },
      { "print java.lang.Integer.MAX_VALUE", "2147483647" },
      { "locals", "args = String[]", "list = ArrayList $1 (size 6)" },
      { "inspect job", "24 bytes in eden", "unlocked, age 0, no hash yet", "byte[]", "at app.Shop.main(Shop.java:21)" },
      { "print args.length", "= 0" },
      { "print list.size()", "try: call list.size()" },
      { "set Shop.count = 7", "Shop.count = 7" },
      { "count = count + 1", "The program's count has been changed" },
      { 'call put("new")', "id = 8" },
      { "call cache.size()", "= 4" },
      { "local n = 2" },
      { "function twice(x)\n return 2 * x\nend" },
      { "twice(n)", "4" },
      { "n * 3", "6" },
      { "{ list.size, name = 'a' }", '{6, name = "a"}' },
    })
  end)

  it("watches fields and catches events", function()
    converse(debug "fill", {
      { "catch load app.*", "Catchpoint 1" },
      { "c", "Loaded app.Shop$Row" },
      { "watch Row.id if e.new == 1", "writes to app.Shop$Row.id" },
      { "c", "Watchpoint 2: Shop$Row.id goes from 0 to 1" },
      { "delete" },
      { "rwatch cache.size", "reads of $1.size" },
      { "c", "HashMap.size is read as 1", "app.Shop.put(Shop.java:13)" },
      { "delete" },
      { "catch alloc byte[] 1000", "Catchpoint 4" },
      { "c", "Allocated byte[] $2 (length 1,000)" },
      { "delete 4" },
      { "catch gc full", "a full collection" },
      { "c", "Full collection (Allocation Failure)", "freed" },
    })
  end)

  it("stops at a shortage, explains it, and tries again under a higher limit", function()
    local answers = converse(debug "fill", {
      { "gc minor", "Minor collection", "freed", "copied", "promoted" },
      { "continue", "Out of heap (Java heap space)" },
      { "memory", "heap      [########################################]", "  eden", "metaspace" },
      { "histogram 2", "byte[]\n", "app.Shop$Row\n" },
      { "print cache.head.value", "Shop$Row $1" },
      { "instances Row", "grade = 'A'", "alive" },
      { "why Row", "static app.Shop.cache" },
      { "explain", "held by static Shop.cache" },
      { "native", "stacks" },
      { "dump heap.hprof", "Wrote heap.hprof" },
      { "limit heap 40m", "heap      at most 38" },
      { "fail heap after 10", "10 more requests" },
      { "continue", "Out of heap" },
      { "assert.is_true(count > 5000 && cache.size > 5000)", "It holds" },
      { "$1.id = 99" },
      { "assert.equal(99, cache.head.value.id)", "It holds" },
      { "continue", "OutOfMemoryError", "exited with code 1" },
      { "status" },
      { "save short.lua", "Wrote short.lua" },
      { "save short.lua", "already there, and has been kept" },
    })
    local replayed = sandbox:moonjar { "short.lua" }
    assert.equal(0, replayed.code, replayed.stderr)
    assert.equal(assert(moment(answers[18])), moment(replayed.stdout))
  end)

  it("stops where an uncaught exception is thrown, once, though finally blocks will pass it on", function()
    converse(debug "throw", {
      { "catch NumberFormatException", "java.lang.NumberFormatException" },
      { "c", "Throwing NumberFormatException", "app.Shop.fail(Shop.java:30)" },
      { "c", 'Uncaught IllegalStateException $2 "no stock"', "app.Shop.fail(Shop.java:31)" },
      { "print count", "count = 4" },
      { "c", "exited with code 1" },
    })
  end)

  it("shows threads with their monitors, in a deadlock too", function()
    converse(debug "lock", {
      { "c", "Deadlock" },
      { "threads", '"other": blocked on LinkedHashMap $', 'which "main" holds', "holds LinkedHashMap" },
      { "thread other", "app.Shop.lambda$lock$0(Shop.java:34)" },
      { "print count", "count = 3" },
      { "inspect cache", 'locked by "main"' },
      { "backtrace all", "app.Shop.lock(Shop.java:36)" },
    })
  end)

  it("inspects a field that a subclass hides", function()
    sandbox:write("Hidden.java", [[
      public class Hidden {
        static class Base { Object name = "base's"; }
        static class Derived extends Base { long name = 1234; }
        static Object both = new Derived();
        public static void main(String[] args) {}
      }]])
    converse({ "debug", "Hidden.java" }, { { "inspect both", "base's", "1234" } })
  end)

  it("goes back in time", function()
    converse(debug(), {
      { "break 13" }, { "continue" }, { "checkpoint" }, { "continue" }, { "next", "=>   14" },
      { "reverse-step", "=>   13" },
      { "reverse-continue", "Breakpoint 1" },
      { "print key", '"k0"' },
      { "continue 2" },
      { "pinned cache.head.value", "=>   13" },
      { "birth cache.head.value.data" },
      { "rewind", "=>   13" },
      { "print key", '"k0"' },
    })
  end)

  it("watches a field by its bare name, and no local", function()
    converse(debug(), {
      { "watch count", "writes to app.Shop.count" },
      { "c", "Shop.count goes from 0 to 1" },
      { "delete" },
      { "until Row:7" },
      { "watch grade", "writes to" },
      { "watch id", "id is a local, not a field" },
      { "thread mian", "did you mean main?" },
      { "down", "this is the innermost frame" },
      { "classes Shop*Row", "app.Shop$Row\n1 of" },
      { "limit threads 40", "at most 40" },
    })
  end)

  it("runs a jar", function()
    sandbox:jar("shop.jar", classes, "Main-Class: app.Shop")
    converse({ "debug", "-jar", "shop.jar", "read" }, {
      { "input < missing.txt", "cannot read" },
      { "input < src/app/Shop.java", "when it reads" },
      { "c", "got package app;", "exited with code 0" },
    })
  end)

  it("feeds the program's input", function()
    converse(debug "read", { { "c", "waits for input" }, { "input a = 1", "got a = 1", "exited with code 0" } })
  end)

  it("answers mistakes, and neither they nor looking change the run", function()
    local plain = converse(debug "fill", { { "c" }, { "c" }, { "status" } })
    local answers = converse(debug "fill", {
      { "contnue", "did you mean continue?" },
      { "brek Shop:3", "did you mean break?" },
      { "di", "could be directory or disable" },
      { "help wach", "did you mean watch?" },
      { "print coutn", "did you mean count?" },
      { "break Shop.ptu", "did you mean put?" },
      { "break Shpo:12", "did you mean Shop?" },
      { "watch Shop.cont", "did you mean count?" },
      { "catch aloc", "did you mean alloc?" },
      { "limit heap 20x", "is not a size" },
      { "error {}" },
      { "1 +* 2", "unexpected symbol" },
      { "brake 13", "did you mean break?" },
      { "print Row.id", "no variable Row" },
      { "why 5", "not a Java object" },
      { "break 13 if nothing > 1" },
      { "c", "no variable nothing", "=>   13" },
      { "delete" },
      { "watch row.next" },
      { "display row" },
      { "step 3" }, { "stepi 5" }, { "locals" }, { "histogram" }, { "why cache" }, { "explain" }, { "threads" },
      { "c", "Out of heap" },
      { "c", "exited" },
      { "next", "the program has ended" },
      { "locals", "the program has ended" },
      { "print Shop.count", "Shop.count = " },
      { "status" },
    })
    assert.equal(assert(moment(plain[3])), moment(answers[#answers]))
  end)

  it("does without debugging information, and finds source where it is told to", function()
    sandbox:run({ paths.jdk() .. "/bin/javac" }, { "-g:none", "-d", "a/bare", "src/app/Shop.java" })
    sandbox:jar("a/sources.jar", sandbox:path "src", nil)
    converse({ "debug", "-cp", "a/bare", "app.Shop" }, {
      { "break Shop:12", "without line numbers" },
      { "break put" },
      { "c", "app.Shop.put(Unknown Source)" },
      { "locals", 'frame.locals[0] = "k0"' },
      { "print key", "compiled without -g" },
      { "directory a/sources.jar", "Source path: a/sources.jar" },
      { "list Shop", "package app;" },
      { "disassemble", "=>    0: new" },
      { "next", "app.Shop" },
    })
  end)

  it("opens with no program, and takes commands of the user's own", function()
    sandbox:write("mine.lua", [[
      moonjar.command { name = "size", usage = "OBJECT", summary = "Weigh it", run = function(repl, text)
        repl:say("%d bytes", repl:vm():inspect((repl:object(text))).size)
      end }]])
    sandbox:write("steps", "\u{FEFF}x = 41\r\n")
    converse({}, {
      { "next", "there is no program" },
      { "source mine.lua" },
      { "help", "Your own", "Weigh it", "histogram" },
      { "help b", "break [PLACE] [if CONDITION]", "Example: break" },
      { "start Missing", "Could not find or load main class Missing" },
      { "start src/app/Shop.java 'a b'", "Stopped at app.Shop.main" },
      { "print args[0]", '"a b"' },
      { "size args", "24 bytes" },
      { 'local vm <close> = moonjar.new { java = "src/app/Shop.java" }' },
      { 'vm:start "app.Shop"', "Stopped at app.Shop.main" },
      { "next", "=>   18" },
      { "reverse-step", "=>   17" },
      { "return #args", "0" },
      { "quit" },
    })
    contains("42", sandbox:moonjar { stdin = "source steps\nx + 1\n" }.stdout)
  end)

  for name, body in pairs {
    ["at a script's first stop"] = 'vm:break_at "app.Shop:13"\nvm:run "app.Shop"',
    ["at vm:repl"] = 'vm:break_at "app.Shop:13"\nvm:start "app.Shop"\nvm:continue()\nvm:repl()\nvm:run()',
  } do
    it(("opens %s, and saves a script that goes on from there"):format(name), function()
      local opening = ('local vm <close> = require "moonjar".new { java = [[%s]] }'):format(SHOP)
      sandbox:write("a.lua", ('%s\n%s\nprint "after"'):format(opening, body))
      local answers = converse(body:find "repl" and { "a.lua" } or { "debug", "a.lua" }, {
        { "list", "=>   13" }, { "c" }, { 'assert.equal("k1", key)', "It holds" }, { "status" }, { "save -f b.lua" },
        { 'assert.equal("k2", key)', "Expected objects to be equal" }, { "save -f c.lua" },
        { "save -f a.lua", "the script that this session needs" }, { "detach", "after" },
      })
      assert.equal(assert(moment(answers[4])), moment(sandbox:moonjar { "b.lua" }.stdout))
      contains("Expected objects to be equal", sandbox:moonjar { "c.lua" }.stderr)
    end)
  end

  it("has had every command driven by the cases above", function()
    if not (used[commands.named "break"] and used[commands.named "quit"]) then return pending "some were left out" end
    for _, group in ipairs(commands.groups()) do
      for _, command in ipairs(group) do assert.is_true(used[command], command.name) end
    end
  end)

  describe("on a terminal", function()
    it("completes commands, classes, methods, locals and fields", function()
      local terminal <close> = Terminal.open(sandbox, debug())
      terminal:enter("tbr\tapp.Shop$R\t:7\n", "Temporary breakpoint 1 at app.Shop$Row:7")
      terminal:enter("delete\n", "Deleted")
      terminal:enter("break Shop.pu\t\n", "Breakpoint 2 at app.Shop.put")
      terminal:enter("conti\t\n", "Shop.java:12")
      terminal:enter("next\n", "cache.put")
      terminal:enter("print ro\t.gra\t\n", "row.grade = 'A'")
      terminal:enter("print frame.meth\t\n", '"put"')
      terminal:enter("class app.Sh\t\n", "app.Shop extends")
      terminal:enter("watch Shop.cou\t\n", "writes to app.Shop.count")
      terminal:enter("catch unl\t\n", "unloading")
      terminal:enter("directory sr\ta\t\n", "Source path: src/app/")
      terminal:enter("vm:disass\t('Shop', 'put')[1].opcode\n", '"new"')
    end)

    it("keeps a history that a later session can search", function()
      do
        local terminal <close> = Terminal.open(sandbox, {})
        terminal:enter("6 * 7\n", "42")
        terminal:enter("1 + 1\n", "2\r\n")
      end
      local terminal <close> = Terminal.open(sandbox, {})
      terminal:enter("\18* 7\r", "42")
    end)

    it("stops Java, Lua and a half-typed line at Ctrl-C, and saves the moment", function()
      local terminal <close> = Terminal.open(sandbox, debug "spin")
      terminal:enter("continue\n", "spinning")
      terminal:type("\3", "Interrupted")
      terminal:enter("watch count if e.new % 1000 == 0 && print('busy')\n", "Watchpoint")
      terminal:enter("continue\n", "busy\r")
      terminal:type("\3", "Interrupted")
      terminal:enter("print(6 * 7) while true do end\n", "42")
      terminal:type("\3", "interrupted")
      terminal:enter("half a li", "half a li")
      terminal:type("\3", "\n")
      local shown = terminal:enter("status\n", "class path")
      terminal:enter("save spin.lua\n", "Wrote")
      terminal:enter("save spin.lua\n", "Replace it?")
      terminal:type("n\n", "has been kept")
      assert.equal(assert(moment(shown)), moment(sandbox:moonjar { "spin.lua", timeout = 30 }.stdout))
    end)

    it("keeps Ctrl-C in an opened failure from ending the script", function()
      sandbox:write("open.lua", [[
        local vm = require "moonjar".new {}
        local list = vm:call("java.util.ArrayList", "new")
        local function check() assert(vm:call(list, "size") == 1) end
        vm:sweep { run = function() vm:call(list, "add", 1) end, check = check }.failures[1]:open()
        print "went on"]])
      local terminal <close> = Terminal.open(sandbox, { "open.lua" })
      terminal:enter("print(6 * 7) while true do end\n", "42")
      terminal:type("\3", "interrupted")
      terminal:enter("quit\n", "went on")
    end)

    for setting, is_coloured in pairs { [""] = true, ["1"] = false } do
      it(("uses colour only without NO_COLOR, here %q"):format(setting), function()
        local terminal <close> = Terminal.open(sandbox, { env = { NO_COLOR = setting } })
        assert.equal(is_coloured, terminal:enter("help\n", "Stopping"):find "\27%[%d+m" ~= nil)
      end)
    end
  end)
end)

describe("the debugger's pages", function()
  it("have the reference that the table of commands gives", function()
    process.check { paths.moonjar, "tools/repl_reference.lua", "--check", cwd = paths.root }
  end)

  it("have a tutorial that works as it is printed", function()
    local page = assert(utils.readfile(paths.root .. "/docs/tutorial.md"))
    local java = assert(utils.readfile(paths.root .. "/docs/tutorial/Orders.java"))
    local sandbox <close> = Sandbox.new { ["Orders.java"] = java }
    local arguments, typed = utils.split(page:match "\n%$ moonjar (debug [^\n]*)", " "), {}
    for line in page:gmatch "\n%(moonjar%) ([^\n]*)" do typed[#typed + 1] = line end
    assert.is_true(#typed <= 10)
    arguments.stdin = table.concat(typed, "\n")
    local shown = sandbox:run({ "sh", "-c", 'exec "$@" 2>&1', "sh", paths.moonjar }, arguments).stdout

    -- Figures move with the versions of the JDK and H2, and "..." stands for what the page leaves out.
    local function shape(text) return (text:gsub("%d[%d.,]*", "0"):gsub("0 %u?B", "0"):gsub(" +", " ")) end
    local at = 1
    for block in page:gmatch "```console\n(.-)```" do
      for line in block:gmatch "[^\n]+" do
        if not line:find "^%$ " and not line:find "^%s*%.%.%.$" then
          local _, last = shape(shown):find(shape(line):gsub(" %.%.%.$", ""), at, true)
          at = assert(last, line .. "\nis not in\n" .. shown)
        end
      end
    end

    assert.equal(1, sandbox:moonjar { "leak.lua" }.code)
    local removed, added = page:match "```diff\n%-([^\n]*)\n%+(.-)\n```"
    sandbox:write("Orders.java", require "pl.stringx".replace(java, removed, (added:gsub("\n%+", "\n"))))
    local fixed = sandbox:moonjar { "leak.lua" }
    assert.equal(0, fixed.code, fixed.stderr)
  end)
end)
