-- Prints one of the figures of sections/hooks.lua. Usage: moonjar hooks.lua FIGURE RUNS
local moonjar = require "moonjar"

local CALLS = 1000000

local JAVA = [[
  import java.util.*;
  class Hot {
    static long total;
    static void add(int n) {
      total += n;
    }
    public static void main(String[] args) {
      for (int i = 0; i < 1_000_000; i++) add(i);
    }
  }
  class Work {
    static class Unused { Object next; void never() {} }
    public static void main(String[] args) {
      new Unused();
      Map<Integer, String> map = new HashMap<>();
      long sum = 0;
      for (int i = 0; i < 2_000_000; i++) {
        map.put(i & 1023, Integer.toString(i));
        for (int j = 0; j < 10; j++) sum += i ^ j;
      }
    }
  }]]

---@param work fun(vm: moonjar.Vm)
---@return number seconds of CPU time, from a booted VM
local function time(work)
  local vm <close> = moonjar.new { java = JAVA, heap = "32m" }
  vm:boot()
  local start = os.clock()
  work(vm)
  return os.clock() - start
end

---@param ... fun(vm: moonjar.Vm) they take turns
---@return number ... the least time of each
local function best(...)
  local least = {}
  for _ = 1, tonumber(arg[2]) do
    for i, work in ipairs { ... } do least[i] = math.min(least[i] or math.huge, time(work)) end
  end
  return table.unpack(least)
end

---@param watch fun(vm: moonjar.Vm, add: fun(n: integer))
---@return number millions a second
local function rate(watch)
  return CALLS / 1e6 / best(function(vm)
    local sum = 0
    watch(vm, function(n) sum = sum + n end)
    vm:run "Hot"
    assert(sum == vm:statics "Hot".total, "the handler missed a call")
  end)
end

---@param work fun(vm: moonjar.Vm)
---@return number percent
local function slowdown(work)
  local plain, watched = best(function(vm) vm:run "Work" end, work)
  return (watched / plain - 1) * 100
end

local FIGURES = {}

function FIGURES.breakpoint()
  return rate(function(vm, add) vm:break_at("Hot:5", function(frame) add(frame.locals.n) end) end)
end

function FIGURES.field_write()
  return rate(function(vm, add) vm:on("field_write", { class = "Hot" }, function(e) add(e.new - e.old) end) end)
end

function FIGURES.call()
  return 20 / best(function(vm)
    for i = 1, 20000 do vm:call("Hot", "add", i) end
  end)
end

function FIGURES.elsewhere()
  return slowdown(function(vm)
    vm:break_at("Work$Unused.never", error)
    vm:on("enter", { class = "Hot" }, error)
    vm:on("field_write", { class = "Work$Unused" }, error)
    vm:run "Work"
  end)
end

function FIGURES.started()
  return slowdown(function(vm)
    vm:start "Work"
    vm:continue()
  end)
end

print(FIGURES[arg[1]]())
