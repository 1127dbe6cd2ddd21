local assert = require "moonjar.assert"
local List = require "pl.List"
local moonjar = require "moonjar"
local Sandbox = require "spec.support.sandbox"
local text = require "spec.support.text"
local utils = require "pl.utils"

local JAVA = [[
  import java.io.*;
  import java.util.*;
  import java.util.concurrent.*;
  class Walk {
    static int total;
    int own;
    static int twice(int n) {
      int result = 2 * n;
      return result;
    }
    public static void main(String[] args) throws Exception {
      Walk walk = new Walk();
      for (int i = 0; i < 4; i++) {
        total += twice(i);
        walk.own = total;
        System.out.println(total);
      }
      System.out.println(new BufferedReader(new InputStreamReader(System.in)).readLine() + UUID.randomUUID().version());
    }
  }
  class Busy {
    static final Map<Integer, Object> map = new ConcurrentHashMap<>();
    public static void main(String[] args) throws Exception {
      ExecutorService pool = Executors.newFixedThreadPool(2);
      for (int round = 0; round < 40; round++) {
        int base = round * 1000;
        pool.submit(() -> { for (int i = 0; i < 1000; i++) map.put(base + i, new byte[100]); });
        for (int i = 0; i < 20_000; i++) new StringBuilder().append(i);
        if (round % 8 == 0) { Thread extra = new Thread(null, null, "", 99_000L * round); extra.start(); extra.join(); }
      }
      pool.shutdown();
    }
  }
  class Holders {
    static final Map<Object, Object> concurrent = new ConcurrentHashMap<>();
    static final PriorityQueue<Item> queue = new PriorityQueue<>(Comparator.comparingInt(item -> -item.rank));
    static Item last;
    static class Item { int rank; Item(int rank) { this.rank = rank; } }
    public static void main(String[] args) {
      concurrent.put(16, new Item(-1));
      queue.add(new Item(-2));
      last = new Item(-3);
      for (int i = 0; i < 200; i++) {
        concurrent.put(32 * i, "");
        queue.add(new Item(i));
      }
      Item local = new Item(-4);
      System.gc();
    }
  }
  class Log {
    public static void main(String[] args) throws Exception {
      InputStream input = new FileInputStream("data");
      int first = input.read();
      input.close();
      try (Writer log = new FileWriter("log", true)) { log.write(first); }
      first++;
      first++;
    }
  }
  class Lines {
    static final List<Object> kept = new ArrayList<>();
    public static void main(String[] args) {
      for (Scanner lines = new Scanner(System.in); lines.hasNext(); ) kept.add(List.of(lines.next()));
    }
  }]]

local function state(vm)
  local result = vm:result()
  return { result.ticks, result.fingerprint, result.stdout }
end

local function run_to(vm, place)
  local _hook <close> = vm:break_at(place)
  return vm:continue()
end

describe("vm:rewind", function()
  it("undoes calls and assignments any number of times, in either direction", function()
    local vm <close> = moonjar.new {}
    local list = vm:call("java.util.ArrayList", "new")
    local empty = vm:checkpoint()
    vm:call(list, "add", "a")
    local later, full = vm:call("java.lang.Object", "new"), vm:checkpoint()
    for _ = 1, 2 do
      vm:rewind(empty)
      assert.equal(0, vm:call(list, "size"))
      text.raises("a moment that the VM has gone back from", function() return later.field end)
      vm:call(list, "forEach", function() end)
      list.size = 5
      vm:gc()
      vm:rewind(full)
      assert.same({ { "a" }, "<java.lang.Object>" }, { vm:value(list), tostring(later) })
    end
  end)

  it("repeats the run with the same input and entropy, prints nothing twice, and keeps the hooks", function()
    local printed, chunks = List(), List { "typed\n" }
    local vm <close> = moonjar.new {
      java = JAVA, stdin = function() return chunks:pop() end, stdout = function(data) printed:append(data) end,
    }
    local frame = vm:start("Walk").frame
    local mark, hits = vm:checkpoint(), 0
    vm:break_at("Walk.twice", function() hits = hits + 1 end)
    local first = vm:run()
    assert.equal(12, vm:rewind(mark).frame.line)
    assert.is_nil(vm:result().outcome)
    text.raises("the VM has gone back since", function() return frame.locals end)
    assert.same(first, vm:run())
    assert.same({ "0\n2\n6\n12\ntyped4\n", 8 }, { printed:concat(), hits })

    vm:rewind(mark)
    vm:statics("Walk").total = 100
    vm:input "other\n"
    vm:run()
    assert.equal("0\n2\n6\n12\ntyped4\n100\n102\n106\n112\nother4\n", printed:concat())
  end)

  it("forgets a shortage and its output, so that another limit can be tried", function()
    local vm <close> = moonjar.new { java = JAVA, heap = "4m" }
    vm:start "Busy"
    local mark, hook = vm:checkpoint(), vm:on("oom", function() return true end)
    assert.equal("heap", vm:continue().event.area)
    hook:remove()
    vm:rewind(mark)
    vm:limit { heap = "32m" }
    assert.completes(vm:run())
  end)

  it("reopens files where they were, and writes nothing twice", function()
    local sandbox <close> = Sandbox.new { data = "xyz" }
    local vm <close> = moonjar.new { java = JAVA, cwd = sandbox.root }
    vm:start "Log"
    vm:next()
    local mark = vm:checkpoint()
    for _, line in ipairs { 56, 57, 58 } do
      run_to(vm, "Log:" .. line)
      local _same_number <close> = assert(io.open(sandbox:path "data"))
      vm:rewind(mark)
    end
    assert.completes(vm:run())
    assert.equal("x", utils.readfile(sandbox:path "log"))
  end)

  it("refuses what is not its mark, a socket, and a call that is under way", function()
    local vm <close> = moonjar.new {}
    local other <close> = moonjar.new {}
    local mark = vm:checkpoint()
    text.raises("expected a mark", function() vm:rewind {} end)
    text.raises("belongs to another VM", function() other:rewind(mark) end)
    text.raises("call vm:record() first", function() vm:reverse_step() end)
    local list = vm:call("java.util.List", "of", 1)
    text.raises("is under way", function() vm:call(list, "forEach", function() vm:rewind(mark) end) end)
    vm:call("java.nio.channels.ServerSocketChannel", "open")
    text.raises("the program has a live socket", function() vm:checkpoint() end)
    vm:rewind(mark)
    assert.equal(3, vm:call("java.lang.Math", "abs", -3))
    assert.equal("<mark at tick 0>", tostring(mark))
    do local _closed <close> = mark end
    text.raises("the mark has been closed", function() vm:rewind(mark) end)
    assert.equal(0, vm.machine:checkpoint_bytes())
  end)
end)

describe("a recorded run", function()
  local function record(main, options, memory)
    local vm = moonjar.new(require "pl.tablex".union({ java = JAVA, stdin = "" }, options or {}))
    vm:start(main)
    vm:record { memory = memory }
    return vm
  end

  it("steps back through the very stops that it stepped forward through", function()
    local vm <close> = record "Walk"
    local stops = List { { "Walk.main:12", state(vm) } }
    for _ = 1, 22 do stops:append { tostring(vm:step().frame), state(vm) } end
    stops:pop()
    while #stops > 0 do assert.same(stops:pop(), { tostring(vm:reverse_step().frame), state(vm) }) end
    assert.equal("start", vm:reverse_step().reason)
  end)

  it("steps back over a change that Lua made", function()
    local vm <close> = record "Walk"
    run_to(vm, "Walk:15")
    vm:statics("Walk").total = 50
    vm:gc()
    vm:next()
    assert.same({ 15, 50 }, { vm:reverse_step().frame.line, vm:statics("Walk").total })
    assert.same({ 14, 0 }, { vm:reverse_step().frame.line, vm:statics("Walk").total })
  end)

  it("makes Lua's changes again on the way forward, whether it steps or runs", function()
    local vm <close> = record "Walk"
    local changes = {
      function() vm:statics("Walk").total = 50 end,
      function() vm:gc() end,
      function() vm:call(vm:statics("java.lang.System").out, "println(String)", "called") end,
      function() vm:limit { heap = "16m" } end,
      function() vm:fail { area = "direct" } end,
    }
    local stops = List()
    for index = 1, 15 do
      local place = tostring(vm:step().frame)
      if index % 3 ~= 0 then changes[index % #changes + 1]() end
      stops:append { place, state(vm), vm:statics("Walk").total }
    end
    repeat until vm:reverse_step().reason == "start"
    for stop in stops:iter() do
      assert.same(stop, { tostring(vm:step().frame), state(vm), vm:statics("Walk").total })
    end
    local result
    for _, change in ipairs(changes) do
      change()
      result = vm:run()
    end
    assert.equal("start", vm:reverse_continue().reason)
    assert.same(result, vm:run())
  end)

  it("carries a step over a change, with the handles that it made", function()
    local vm <close> = record "Walk"
    run_to(vm, "Walk:9").frame.locals.result = 7
    local list = vm:call("java.util.List", "of", 1)
    local after = { vm:finish().value, state(vm) }
    vm:reverse_continue()
    run_to(vm, "Walk:8")
    assert.same(after, { vm:finish().value, state(vm) })
    assert.same({ 7, { 1 } }, { after[1], vm:value(list) })
  end)

  it("makes a handler's change once, and goes on to the later ones", function()
    local vm <close> = record "Walk"
    local walk = vm:statics "Walk"
    local hook = vm:break_at("Walk:16", function() walk.total = walk.total + 100 end)
    run_to(vm, "Walk:19")
    vm:gc()
    local result = vm:run()
    repeat until vm:reverse_step().reason == "start"
    assert.same(result, vm:run())
    hook:remove()
    vm:reverse_continue()
    assert.same(result, vm:run())
  end)

  it("forgets the later changes once Lua makes another", function()
    local vm <close> = record "Walk"
    run_to(vm, "Walk:16")
    vm:statics("Walk").total = 50
    vm:reverse_continue()
    vm:statics("Walk").total = 1
    assert.equal("1\n3\n7\n13\nnull4\n", vm:run().stdout)
  end)

  it("reaches back over any amount of input, and feeds it when it was fed before", function()
    local vm <close> = moonjar.new { java = JAVA }
    vm:start "Lines"
    vm:record()
    for number = 1, 120 do
      assert.equal("input", vm:continue().reason)
      if number % 7 == 0 then assert.equal("input", vm:continue().reason) end
      vm:input(number .. "\n")
    end
    local result = vm:run()
    assert.equal(64, vm:pinned(vm:statics("Lines").kept.elementData[0]).frame.line)
    assert.same(result, vm:run())
  end)

  it("continues back to each earlier breakpoint and watched write", function()
    local vm <close> = record "Walk"
    local walk = run_to(vm, "Walk:18").frame.locals.walk
    local hook = vm:break_at("Walk.twice", function(frame) return frame.locals.n % 2 == 1 end)
    assert.equal(3, vm:reverse_continue().frame.locals.n)
    assert.equal(hook, vm:reverse_continue().hook)
    hook:remove()
    vm:on("field_write", { object = walk }, function() return true end)
    assert.same({ 0, 2 }, { vm:reverse_continue().event.new, vm:continue().event.new })
    assert.equal(0, walk.own)
  end)

  for _, seed in ipairs { 0, 1, 4 } do
    it("ends with the fingerprint of a plain run, with threads and seed " .. seed, function()
      local plain <close> = moonjar.new { java = JAVA, seed = seed, heap = "24m" }
      local vm <close> = record("Busy", { seed = seed, heap = "24m" }, "64m")
      local before = { run_to(vm, "Busy:31").frame.line, state(vm) }
      assert.is_true(vm.machine:checkpoint_bytes() <= moonjar.bytes "64m")
      assert.equal(25, vm:reverse_step().frame.line)
      vm:break_at("Busy:29", function(frame) return frame.locals.round == 17 end)
      assert.equal(17, vm:reverse_continue().frame.locals.round)
      assert.same(before, { run_to(vm, "Busy:31").frame.line, state(vm) })
      assert.equal(plain:run("Busy").fingerprint, vm:run().fingerprint)
      assert.equal(32, vm:reverse_step().frame.line)
    end)
  end

  it("finds the line that pinned an object, however its collection has moved it since", function()
    for rank, line in pairs { [-1] = 40, [-2] = 41, [-3] = 42 } do
      local vm <close> = record "Holders"
      run_to(vm, "Holders:48")
      local item = List(vm:instances "Holders$Item"):filter(function(each) return each.rank == rank end)[1]
      assert.equal("Holders.main:" .. line, tostring(vm:pinned(item).frame))
      assert.equal(rank, item.rank)
      assert.equal(line, vm:birth(item).frame.line)
    end
  end)

  it("gives the script's own handle for an object in the events of the past", function()
    local function at_end()
      local vm = record "Holders"
      run_to(vm, "Holders:48")
      return vm, vm:statics "Holders".last
    end
    local vm <close>, item = at_end()
    assert.equal(item, vm:pinned(item).event.new)
    assert.equal(item, vm:birth(item).event.object)

    local other <close>, last = at_end()
    other:on("field_write", { field = "rank" }, function(event) return event.object == last end)
    assert.equal(-3, other:reverse_continue().event.new)
  end)

  it("refuses a move by a handler that it calls again, and remembers that a breakpoint was bound", function()
    local vm <close> = record "Holders"
    local mark, bound = vm:checkpoint(), vm:break_at "Holders$Item.<init>"
    vm:run()
    local before = state(vm)
    for _, move in ipairs { vm.reverse_step, vm.continue, function() vm:rewind(mark) end } do
      local _hook <close> = vm:break_at("Holders:45", function() move(vm) end)
      text.raises("must only look", function() vm:reverse_continue() end)
      assert.same(before, state(vm))
    end
    vm:rewind(mark)
    assert.is_true(bound:bound())
  end)

  it("stays where it is when there is nowhere to go", function()
    local vm <close> = record "Holders"
    local item, before = run_to(vm, "Holders:48").frame.locals["local"], state(vm)
    text.raises("no field or array holds", function() vm:pinned(item) end)
    text.raises("before the record begins", function() vm:birth(vm:statics("java.lang.System").out) end)
    vm:break_at("Holders:45", function() error "a bad condition" end)
    text.raises("a bad condition", function() vm:reverse_continue() end)
    assert.same({ before, -4, 48 }, { state(vm), item.rank, vm.stop.frame.line })
  end)
end)

describe("the prompt", function()
  it("goes back by its commands, prints nothing twice, and saves a script that ends at the same moment", function()
    local sandbox <close> = Sandbox.new()
    local outcome = sandbox:moonjar { "debug", "-cp", moonjar.compile(JAVA), "Walk", stdin = table.concat({
      "next", "checkpoint", "break Walk:18", "continue", "watch Walk.total", "reverse-continue", "reverse-step",
      "birth walk", "rewind", "rewind 9", "delete 2", "continue", "save again.lua",
    }, "\n") }
    for _, part in ipairs {
      "Checkpoint 1.", "Walk.total goes from 6 to 12", "Allocated Walk", "Back at Walk.main(Walk.java:13)",
    } do
      text.contains(part, outcome.stdout)
    end
    assert.equal(1, select(2, outcome.stdout:gsub("\n0\n2\n6\n12\n", "")))
    assert.equal("there is no checkpoint 9; checkpoint makes one\n", outcome.stderr)
    local fingerprint = utils.readfile(sandbox:path "again.lua"):match "with the (fingerprint %x+)"
    text.contains(fingerprint, sandbox:moonjar { "again.lua" }.stdout)
  end)

  it("opens a sweep's failure at the request that fails", function()
    local sandbox <close> = Sandbox.new { ["a.lua"] = [[
      local vm = require "moonjar".new {}
      local list = vm:call("java.util.ArrayList", "new")
      local function check() assert(vm:call(list, "size") == 1, "it was not added") end
      vm:sweep { run = function() vm:call(list, "add", 1) end, check = check }.failures[1]:open()]] }
    local outcome = sandbox:moonjar { "a.lua", stdin = "backtrace\n" }
    for _, part in ipairs { "Request 1 is about to fail", "ArrayList.grow", "failed: a.lua:3: it was not added" } do
      text.contains(part, outcome.stdout)
    end
  end)

  for _, case in ipairs {
    { "the end of a call", 'vm:call("Retry", "once")', "step\nfinish\n", "The script's call is over.*failed: .*lost" },
    { "a hang", 'vm:call("Retry", "always")', "step\n", "catch .*failed: hang" },
    { "a deadlock", 'vm:call("Retry", "stuck")', "continue\nthreads\n", "be woken.*Retry.stuck.*failed: dead" },
    { "the end of a program", "vm:continue()", "next\ncontinue\n", "exited with code 0.*failed: .*lost" },
  } do
    local name, run, commands, expected = table.unpack(case)
    it("runs an opened failure on to " .. name, function()
      local sandbox <close> = Sandbox.new { ["Retry.java"] = [[class Retry {
        static Object made;
        static void once() {
          try { made = new int[1]; }
          catch (Error e) { made = null; }
        }
        static void always() { while (made == null) once(); }
        static synchronized void stuck() throws Exception { once(); if (made == null) Retry.class.wait(); }
        public static void main(String[] args) { once(); for (int i = 0; i < 10_000; i++); }
      }]], ["a.lua"] = ([[
        local vm = require "moonjar".new { java = "Retry.java" }
        if %s then vm:start "Retry" end
        vm:call("Retry", "once")
        vm:statics("Retry").made = nil
        local function check() assert(vm:statics("Retry").made, "lost") end
        vm:sweep { run = function() %s end, check = check, lasting = %s, budget = 500000 }.failures[1]:open()
      ]]):format(run == "vm:continue()", run, name == "a hang") }
      assert.matches(expected, sandbox:moonjar { "a.lua", stdin = commands }.stdout)
    end)
  end
end)
