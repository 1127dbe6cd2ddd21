local assert = require "moonjar.assert"
local moonjar = require "moonjar"
local tablex = require "pl.tablex"

local JAVA = [[
  import java.lang.ref.*;
  import java.util.*;
  import java.util.concurrent.*;
  import java.util.function.*;
  public class Box {
    static int count = 3;
    static Object kept;
    static final Object lock = new Object();
    static ThreadLocal<String> local = new ThreadLocal<>();
    String name = "box";
    byte small;
    Box next;
    int[] numbers = {1, 2, 3};
    static String pick(int n) { return "int"; }
    static String pick(long n) { return "long"; }
    static String pick(double n) { return "double"; }
    static String pick(Object o) { return "Object " + o.getClass().getSimpleName(); }
    static String pick(String s) { return "String"; }
    static String pick(int a, int... rest) { return "varargs " + rest.length; }
    static String either(String s) { return "String"; }
    static String either(List<?> list) { return "List"; }
    static String narrow(byte b, char c, float f, Long boxed) { return "" + b + c + f + boxed; }
    static String bytes(byte[] bytes) { return Arrays.toString(bytes); }
    static String grid(long[][] rows) { return Arrays.deepToString(rows); }
    static String show(Object o) { return String.valueOf(o); }
    interface Sum { long of(int a, double b); }
    static long sum(Sum sum) { return sum.of(2, 3.0); }
    static String attempt(Runnable r) {
      try { r.run(); return "fine"; } catch (RuntimeException e) { return e.getMessage(); }
    }
    static String elsewhere(Callable<String> work) throws Exception {
      ExecutorService pool = Executors.newSingleThreadExecutor();
      try { return pool.submit(work).get(); } finally { pool.shutdown(); }
    }
    static void boom() { throw new IllegalStateException("boom", new Error("why")); }
    static void locked() { synchronized (lock) { count++; } }
    static void spin() { while (true) {} }
    static void exitElsewhere() throws Exception {
      Thread other = new Thread(() -> System.exit(3));
      other.start();
      other.join();
    }
    static class Mortal {
      static int finalized, cleaned;
      static final Cleaner cleaner = Cleaner.create();
      Mortal() { cleaner.register(this, () -> cleaned++); }
      protected void finalize() { finalized++; }
    }
    static Object containers() {
      Map<String, Integer> map = Map.of("a", 1, "b", 2);
      List<Integer> list = List.of(1, 2, 3);
      return new Object[][] {
        {list, new ArrayList<>(list), new LinkedList<>(list), new ArrayDeque<>(list), new TreeSet<>(list),
         new HashSet<>(list), new Vector<>(list), Arrays.asList(1, 2, 3), Collections.unmodifiableList(list),
         new ArrayList<>(List.of(0, 1, 2, 3, 4)).subList(1, 4), new CopyOnWriteArrayList<>(list),
         new LinkedBlockingQueue<>(list), new ConcurrentLinkedQueue<>(list), new ConcurrentSkipListSet<>(list),
         new ArrayBlockingQueue<>(3, false, list), new PriorityQueue<>(list), new short[] {1, 2, 3}},
        {map, new HashMap<>(map), new LinkedHashMap<>(map), new TreeMap<>(map), new ConcurrentHashMap<>(map),
         new Hashtable<>(map), new IdentityHashMap<>(map), new WeakHashMap<>(map), new ConcurrentSkipListMap<>(map),
         Collections.synchronizedMap(map)}};
    }
    static Object[] rarer() {
      Map<String, Integer> colliding = new ConcurrentHashMap<>(64);
      for (int i = 0; i < 16; i++)
        colliding.put(Integer.toString(i + 16, 2).substring(1).replace("0", "Aa").replace("1", "BB"), i);
      Map<TimeUnit, String> units = new EnumMap<>(Map.of(TimeUnit.DAYS, "d"));
      units.put(TimeUnit.HOURS, null);
      return new Object[] {colliding, units, Set.of(1, 2, 3), new StringBuilder("é"), new StringBuffer("中\uD83D\uDE00"),
        Collections.singletonMap(null, 1), new AbstractList<>() {
          public Object get(int i) { return i; }
          public int size() { return 1; }
        }};
    }
    static int choose(int n) {
      switch (n) { case 1: return 5; case 1000: return new int[2][3].length; default: return 0; }
    }
    public static void main(String[] args) {
      synchronized (lock) {
        System.out.print(count);
      }
    }
  }]]

local vm

local function reopen(options)
  if vm then vm:close() end
  vm = moonjar.new(tablex.union({ java = JAVA, heap = "16m" }, options or {}))
end

local function raised(...)
  local ok, problem = pcall(vm.call, vm, ...)
  assert.is_false(ok)
  return problem
end

before_each(reopen)
after_each(function() vm:close() end)

describe("a handle", function()
  it("gives its fields or elements to pairs", function()
    local box, seen = vm:call("Box", "new"), {}
    for name, value in pairs(box) do seen[name] = value end
    for index, value in pairs(box.numbers) do seen[index] = value end
    assert.same({ name = "box", small = 0, numbers = box.numbers, [0] = 1, 2, 3 }, seen)
  end)

  it("reads and sets fields and elements", function()
    local box = vm:call("Box", "new")
    assert.same({ "box", 3, 2 }, { box.name, #box.numbers, box.numbers[1] })
    assert.is_nil(box.next)
    box.name, box.small, box.next, box.numbers[0] = "箱 😀\0", -128, box, 9
    assert.same({ "箱 😀\0", -128, 9 }, { box.next.name, box.small, box.numbers[0] })
    assert.equal(5, vm:call(vm:handle(box, "name"), "length"))
    box.numbers = { 4 }
    assert.same({ 4 }, vm:value(box.numbers))
  end)

  it("follows its object, as the same key", function()
    local box = vm:call("Box", "new")
    local names = { [box.numbers] = "numbers" }
    for _, kind in ipairs { "minor", "minor", "full" } do
      vm:gc(kind)
      assert.equal("numbers", names[box.numbers])
    end
  end)

  it("refuses what Java would", function()
    local box = vm:call("Box", "new")
    assert.error_matches(function() return box.nmae end, 'Box has no field "nmae"; did you mean name')
    assert.error_matches(function() return box.hashCode end, "use vm:call")
    assert.error_matches(function() return box.numbers[3] end, "index 3 is out of bounds for length 3")
    assert.error_matches(function() return #box end, "is not an array")
    assert.error_matches(function() box.small = 128 end, "Box.small has the type byte, and cannot take 128")
    assert.error_matches(function() box.next = "text" end, "has the type Box, and cannot take String")
    assert.error_matches(function() box.numbers[0] = nil end, "cannot take nil")
    assert.error_matches(function() vm:handle(box, "name").value = nil end, "the VM relies on it")
  end)

  it("is no use in another VM, or once its own is closed", function()
    local box, other <close> = vm:call("Box", "new"), moonjar.new {}
    assert.error_matches(function() other:call(box, "toString") end, "belongs to another VM")
    vm:close()
    assert.error_matches(function() return box.name end, "VM is closed")
  end)

  it("keeps its object only if a call returned it, until it is released", function()
    local box = vm:call("Box", "new")
    local numbers = box.numbers
    box.numbers = nil
    collectgarbage()
    vm:gc()
    assert.error_matches(function() return #numbers end, "has been collected")
    assert.equal("box", box.name)
    vm:release(box)
    vm:gc()
    assert.equal("<collected object>", tostring(box))
  end)

  it("is released at the end of a scope, unless that returns it", function()
    local dropped, failed
    local kept = vm:scope(function()
      dropped = vm:call("Box", "new")
      return { vm:call("Box", "new") }
    end)
    pcall(vm.scope, vm, function()
      failed = vm:call("Box", "new")
      error "early"
    end)
    vm:gc()
    local shown = tablex.imap(tostring, { kept[1], dropped, failed })
    assert.same({ "<Box>", "<collected object>", "<collected object>" }, shown)
  end)
end)

describe("vm:call", function()
  it("lets go of a function once Java has, and not before", function()
    local alive, calls = setmetatable({}, { __mode = "k" }), 0
    local thread = vm:call("java.lang.Thread", "new", function() calls = calls + 1 end)
    for i = 1, 200 do
      local function passing() return i end
      alive[passing] = true
      assert.equal("fine", vm:call("Box", "attempt", passing))
      if i % 20 == 0 then vm:gc() end
    end
    collectgarbage()
    vm:call(thread, "run")
    assert.same({ true, 1 }, { tablex.size(alive) < 100, calls })
  end)

  it("chooses an overload as Java does", function()
    for expected, arguments in pairs {
      int = { 1 }, long = { 1 << 40 }, double = { 1.5 }, String = { "s" }, ["varargs 2"] = { 1, 2, 3 },
      ["Object Boolean"] = { true }, ["Object ArrayList"] = { { 1 } }, ["Object LinkedHashMap"] = { { a = 1 } },
      ["varargs 1"] = { 1, { 2 } },
    } do
      assert.equal(expected, vm:call("Box", "pick", table.unpack(arguments)))
    end
    assert.equal("long", vm:call("Box", "pick", moonjar.long(1)))
    assert.equal("Object Short", vm:call("Box", "pick(Object)", moonjar.short(1)))
    assert.equal("a-007", vm:call("java.lang.String", "format", "%s-%03d", "a", 7))
  end)

  it("tells remove(int) from remove(Object)", function()
    local list = vm:call("java.util.ArrayList", "new", { 5, 0, 7 })
    assert.is_true(vm:call(list, "remove(Object)", 0))
    assert.equal(5, vm:value(vm:call(list, "remove", 0)))
    assert.same({ 7 }, vm:value(list))
  end)

  it("converts numbers, strings and tables to what is wanted", function()
    assert.equal("1x2.53", vm:call("Box", "narrow", 1, "x", 2.5, 3))
    assert.equal("[0, -1]", vm:call("Box", "bytes", "\0\255"))
    assert.equal("[[1], [2, 3]]", vm:call("Box", "grid", { { 1 }, { 2, 3 } }))
    assert.equal("{a=[1, null], b={c=true}}", vm:call("Box", "show", { b = { c = true }, a = table.pack(1, nil) }))
    assert.equal("{n=1}", vm:call("Box", "show", { n = 1 }))
    assert.equal("[1, 2]", vm:call("java.util.Arrays", "toString", { 1, 2 }))
  end)

  it("names the cause of a call that cannot be made", function()
    assert.matches("is ambiguous. Name one of:\n  either(java.lang.String)\n  either(java.util.List)",
      raised("Box", "either", nil), 1, true)
    assert.matches("Box.bytes cannot take (int). There are:\n  bytes(byte[])", raised("Box", "bytes", 1), 1, true)
    assert.matches("Box has no method pik; did you mean pick", raised("Box", "pik"))
    assert.matches("there is no class Bxo; did you mean Box", raised("Bxo", "pick"))
    assert.matches("new cannot make one", raised("java.util.List", "new"))
    assert.matches("is not static", raised("java.util.ArrayList", "size"))
    assert.matches("expected an object or a class", raised(nil, "pick"))
    local cycle = {}
    cycle[1] = cycle
    assert.matches("holds itself", raised("Box", "show", cycle))
    assert.error_matches(function() moonjar.byte(200) end, "200 does not fit Java's byte")
  end)

  it("raises a Java exception as a table", function()
    local thrown = raised("Box", "boom")
    assert.same({ "java.lang.IllegalStateException", "boom" }, { thrown.class, thrown.message })
    assert.equal("why", thrown.cause.message)
    assert.matches("IllegalStateException: boom\n\tat Box.boom%(Box.java:35%)\nCaused by", tostring(thrown))
  end)

  it("passes a function as a functional interface", function()
    assert.equal(5, vm:call("Box", "sum", function(a, b) return a + b end))
    assert.equal("pool-1-thread-1", vm:call("Box", "elsewhere", function() return vm.event.thread end))
    local list = vm:call("java.util.ArrayList", "new", { 1, 3, 2 })
    vm:call(list, "sort", function(a, b) return b - a end)
    vm:call(list, "replaceAll", function(n) return vm:call("Box", "show", n) end)
    assert.same({ "3", "2", "1" }, vm:value(list))
    assert.equal("from Lua", vm:call("Box", "attempt", function() error("from Lua", 0) end))
    assert.matches("cannot take String", raised("Box", "sum", function() return "five" end).message)
  end)

  it("keeps to one thread, which is like main", function()
    vm:call(vm:statics "Box"["local"], "set", "mine")
    assert.equal("mine", vm:call(vm:statics "Box"["local"], "get"))
    local thread = vm:call("java.lang.Thread", "new")
    assert.same({ false, "main" }, { thread.daemon, thread.group.name })
    assert.equal(vm:call(vm:class "Box", "getClassLoader"), thread.contextClassLoader)
  end)

  it("works before the program and after it", function()
    vm:call("Box", "locked")
    assert.equal("4", vm:run "Box".stdout)
    vm:call("Box", "locked")
    assert.same({ 5, "exit" }, { vm:statics "Box".count, vm:continue().reason })
  end)

  it("reports a deadlock with the stopped thread, which can then go on", function()
    vm:start "Box"
    vm:next()
    local problem = raised("Box", "locked")
    assert.equal("deadlock", problem.outcome)
    assert.matches('which the thread "main" holds', problem.message)
    assert.equal("int", vm:call("Box", "pick", 1))
    assert.completes(vm:run())
  end)

  it("reports a spent budget and an exit, and can be used afterwards", function()
    reopen { budget = 5e6 }
    for _ = 1, 2 do assert.equal("budget", raised("Box", "spin").outcome) end
    assert.equal("int", vm:call("Box", "pick", 1))
    reopen()
    assert.equal("exit", raised("java.lang.System", "exit", 4).outcome)
    assert.same({ 4, "int" }, { vm:result().exit_code, vm:call("Box", "pick", 1) })
  end)

  it("reports an exit by a thread that the call waits for, in a sweep too", function()
    local swept = vm:sweep { run = function() vm:call("Box", "pick", "a") end,
      check = function() if vm:result().oom then vm:call("Box", "exitElsewhere") end end }
    assert.matches("^exit: the program exited", swept.failures[1].message)
    assert.equal("exit", raised("Box", "exitElsewhere").outcome)
    assert.equal(3, vm:result().exit_code)
  end)

  it("does not let a handler nest calls without end", function()
    vm:break_at("Box.locked", function() vm:call("Box", "locked") end)
    assert.matches("nested too deeply", raised("Box", "locked"))
  end)
end)

describe("vm:value", function()
  it("copies the JDK's collections and maps without running Java", function()
    local containers = vm:call("Box", "containers")
    local ticks = vm:result().ticks
    local lists, maps = table.unpack(vm:value(containers))
    assert.same({ 17, 10 }, { #lists, #maps })
    for _, list in ipairs(lists) do assert.same({ 1, 2, 3 }, list) end
    for _, map in ipairs(maps) do assert.same({ a = 1, b = 2 }, map) end
    assert.equal(ticks, vm:result().ticks)
    assert.same({ "one" }, vm:value(vm:call("java.util.List", "of", "one")))
  end)

  it("reads rarer containers, and says which it cannot", function()
    local rarer = vm:call("Box", "rarer")
    local colliding = vm:value(rarer[0])
    assert.same({ 16, 15 }, { tablex.size(colliding), colliding.BBBBBBBB })
    assert.matches('HOURS = null, .*DAYS = "d"', (vm:format(rarer[1])))
    assert.same({ 1, 2, 3 }, require "pl.List"(vm:value(rarer[2])):sort())
    assert.matches('"é"', (vm:format(rarer[3])))
    assert.matches('"中😀"', (vm:format(rarer[4])))
    assert.error_matches(function() vm:value(rarer[5]) end, "has a null key")
    assert.error_matches(function() vm:value(rarer[6]) end, "only Java can tell")
  end)

  it("reads a collection whose subclass has fields of the same names", function()
    local own <close> = moonjar.new { java = [[
      public class Recent extends java.util.ArrayList<Object> { int size = 1; String elementData; }]] }
    local list = own:call("Recent", "new")
    own:call(list, "addAll", { 7, 8 })
    assert.same({ 7, 8 }, own:value(list))
    assert.equal("Recent (size 2) [7, 8]", (own:format(list)))
  end)

  it("refuses to copy collections that are nested too deep for Lua", function()
    local deep
    for _ = 1, 10001 do deep = vm:call("java.util.Collections", "singletonList", deep) end
    assert.equal(1, #vm:value(deep.element))
    assert.error_matches(function() vm:value(deep) end, "nested more than 10000 deep")
  end)

  it("names an option of format that is wrong", function()
    assert.error_matches(function() vm:format({}, { depth = "all" }) end, "depth: expected a whole number")
  end)

  it("keeps cycles, nulls and other objects", function()
    local box, list = vm:call("Box", "new"), vm:call("java.util.ArrayList", "new")
    for _, element in ipairs { list, box } do vm:call(list, "add", element) end
    vm:call(list, "add", nil)
    local copy = vm:value(list)
    assert.is_true(copy[1] == copy and copy[2] == box and copy.n == 3)
  end)
end)

describe("a class", function()
  it("is disassembled with the targets of its switches", function()
    local operands = {}
    assert.equal(2, vm:call("Box", "choose", 1000))
    for _, each in ipairs(vm:disassemble("Box", "choose")) do operands[each.opcode] = each.operands end
    assert.equal("1: 28, 1000: 30, default: 38", operands.lookupswitch)
    assert.matches("^#%d+, 2$", operands.multianewarray)
    assert.error_matches(function() vm:disassemble("Box", "chose") end, "did you mean choose")
  end)

  it("has statics to read and set, with no program", function()
    local statics = vm:statics "Box"
    statics.count, statics.kept = statics.count + 1, 7
    assert.equal(7, vm:value(statics.kept))
    assert.error_matches(function() return statics.name end, 'Box has no static field "name"')
    assert.equal("4", vm:run "Box".stdout)
  end)

  it("has constants", function()
    local found = {}
    for _, constant in ipairs(vm:constants "Box") do found[constant.value] = found[constant.value] or constant.kind end
    assert.same({ "Methodref", "Double", "String" }, { found["java/lang/Object.<init>:()V"], found[3.0], found.boom })
  end)

  it("is found through its loader, and is gone once that is", function()
    reopen { cwd = moonjar.compile "public class Plug { public static int n = 1; }" }
    local url = vm:call(vm:call(vm:call("java.io.File", "new", "."), "toURI"), "toURL")
    local loader = vm:call("java.net.URLClassLoader", "new", { url })
    local class, unloaded = vm:class("Plug", loader), nil
    local statics = vm:statics(class)
    assert.equal(1, statics.n)
    assert.equal(loader, table.remove(vm:loaders()))
    vm:on("class_unload", { class = "Plug" }, function(e) unloaded = e.class end)
    vm:release(loader)
    vm:gc()
    assert.equal("Plug", unloaded)
    assert.error_matches(function() return statics.n end, "the class has been unloaded")
    assert.error_matches(function() vm:call(class, "new") end, "has been collected")
  end)
end)

describe("vm:gc", function()
  for _, ended in ipairs { false, true } do
    it(("runs the finalizers and cleaners that are due, %s the end"):format(ended and "after" or "before"), function()
      vm:scope(function() vm:call("Box$Mortal", "new") end)
      local frame = vm:start "Box".frame
      if ended then vm:continue() end
      local mortal = vm:statics "Box$Mortal"
      vm:gc()
      assert.same({ 1, 0 }, { mortal.finalized, mortal.cleaned })
      vm:gc()
      assert.same({ 1, 1 }, { mortal.finalized, mortal.cleaned })
      if not ended then assert.equal(0, #frame.locals.args) end
    end)
  end

  it("clears soft references only when asked", function()
    local soft = vm:call("java.lang.ref.SoftReference", "new", "soft")
    vm:gc()
    assert.equal("soft", soft.referent)
    vm:gc "soft"
    assert.is_nil(soft.referent)
    assert.error_matches(function() vm:gc "major" end, 'there is no collection "major"')
  end)
end)

describe("an exception with its own getMessage", function()
  local java = [[
    public class Own {
      static class Refusal extends RuntimeException {
        Refusal(Throwable cause) { super("plain", cause); }
        @Override public String getMessage() { return super.getMessage() + " and more"; }
      }
      public static void main(String[] args) { throw new Refusal(new java.nio.file.NoSuchFileException("a.txt")); }
    }]]

  it("has that message when main dies of it", function()
    local own <close> = moonjar.new { java = java }
    local died = own:run "Own".error
    assert.same({ "plain and more", "a.txt" }, { died.message, died.cause.message })
  end)

  it("has that message when a call throws it", function()
    local own <close> = moonjar.new { java = java }
    local _, thrown = pcall(own.call, own, "Own", "main", {})
    assert.same({ "plain and more", "a.txt" }, { thrown.message, thrown.cause.message })
  end)
end)

describe("a method of a vm that is called with a dot", function()
  it("says so", function()
    local own <close> = moonjar.new {}
    assert.error_matches(function() own.call("Math", "abs", 1) end, "write vm:call(...), with a colon", 1, true)
  end)
end)
