-- host_memory.lua STRIDE [PART...]: fails every STRIDE-th request for the host's own memory, and every one that is not
-- Lua's, in each of the tasks and commands below. A PART is the name of one. It runs itself again with scarcity.c.
local Sandbox = require "spec.support.sandbox"
local holdings = require "spec.support.holdings"
local jobs = require "moonjar.explore.jobs"
local moonjar = require "moonjar"
local paths = require "spec.support.paths"
local process = require "spec.support.process"
local trials = require "spec.support.trials"
local utils = require "pl.utils"

local folder = os.getenv "SCARCITY_FOLDER"
if not folder then
  local sandbox <close> = Sandbox.new()
  process.check { "sh", "-c", 'gcc -O2 -shared -fPIC $(pkg-config --cflags lua5.4) "$0" -o "$1"',
    paths.root .. "/spec/robustness/scarcity.c", sandbox:path "scarcity.so" }
  -- LD_PRELOAD cannot hold a path with a space.
  local env = { SCARCITY_FOLDER = sandbox.root, LD_LIBRARY_PATH = sandbox.root, LD_PRELOAD = "scarcity.so" }
  return assert(os.execute(process.line { paths.moonjar, arg[0], env = env, table.unpack(arg) }))
end

local plan = assert(package.loadlib(folder .. "/scarcity.so", "luaopen_scarcity"))()
local stride, is_chosen = trials.choices()
local classes = moonjar.compile { "Chores.java", "Playground.java" }
local before = holdings.measure()

-- Lua collects and asks again, so its first failure tries the collector, and its second is an error.
local TIMES = { 1, 2, math.maxinteger }

local function open(sites)
  return moonjar.new { classpath = classes, heap = "6m", sites = sites or "all" }
end

local function stopped(sites)
  local vm = open(sites)
  vm:break_at("Playground.work", function(frame) return frame.locals.round == 20 end)
  vm:start "Playground"
  vm:continue()
  return vm
end

local function look(event)
  return event.frame and event.frame.operands and tostring(event.object) and nil
end

---Each is a name, what makes its VM, and what is done while memory is short.
---@type any[][]
local TASKS = {
  { "boot", function() end, function()
    local vm <close> = open()
    vm:call("Chores", "stillWorks")
  end },
  { "chores", stopped, function(vm)
    for _, chore in ipairs(trials.CHORES) do vm:call("Chores", "perform", chore) end
  end },
  { "values", stopped, function(vm)
    local map = vm:call("Playground", "echo", { a = { 1, 2.5, "three" }, b = true })
    vm:statics("Playground").latest.name = tostring(map)
    vm:call("Playground", "run", function() return vm:value(map) end)
    vm:scope(function() vm:hold(vm:call("java.lang.StringBuilder", "new", "text")) end)
    vm:inspect(map)
    vm:constants "Playground"
  end },
  { "hooks", stopped, function(vm)
    for _, kind in ipairs { "alloc", "enter", "exit", "throw", "field_write", "instruction" } do
      vm:on(kind, { within = "Playground" }, look)
    end
    for _, move in ipairs { "step", "next", "stepi", "finish" } do vm[move](vm) end
    vm:threads()
  end },
  { "questions", stopped, function(vm)
    local object = vm:statics("Playground").latest
    vm:gc()
    return tostring(vm:why(object)), vm:retained(object), vm:instances "Playground", vm:blocks()
  end },
  -- With all sites it would only make the same few requests for thousands more.
  { "verdict", function() return stopped "sampled" end, function(vm)
    vm:fail { area = "heap" }
    assert(tostring(vm:run().verdict):find "allocated at", "the verdict lacks its sites")
  end },
  { "dump", stopped, function(vm) vm:dump(folder .. "/heap.hprof") end },
  { "rewind", stopped, function(vm)
    vm:record()
    local mark = vm:checkpoint()
    vm:step()
    vm:reverse_step()
    vm:rewind(mark)
  end },
  { "branch", stopped, function(vm) vm:branch(function() return vm:call("Chores", "stillWorks") end) end },
  { "close", stopped, function(vm) vm:close() end },
}

---@param after integer
---@param times integer
---@param spares_lua boolean
---@return integer requests
---@return integer blocks that C still holds
local function try(task, vm, after, times, spares_lua)
  plan(after, times, spares_lua)
  local ok, problem = pcall(task, vm)
  local requests = plan(0, 0)
  assert(ok or times > 0, problem)
  assert(ok or trials.names_shortage(tostring(problem)), problem)
  if vm then
    pcall(vm.call, vm, "Chores", "stillWorks")
    pcall(vm.stepi, vm)
    vm:close()
  end
  collectgarbage()
  collectgarbage()
  holdings.check_returned(before, 1) -- the pipe to the parent
  return requests, (select(2, plan(0, 0)))
end

local function sweep_task(name, vm, task, spares_lua)
  local function in_child(after, times)
    local pool <close> = jobs.pool { jobs = 1, timeout = 600 }
    pool:start(true, function()
      local _, blocks_before = plan(0, 0)
      local requests, blocks = try(task, vm, after, times, spares_lua)
      return requests, blocks - blocks_before
    end)
    return jobs.values(select(2, pool:wait()), "the trial")
  end
  local requests, blocks_kept = in_child(0, 0)
  local step, count, failures = spares_lua and 1 + stride // 50 or stride, 0, {}
  for after = math.random(step) - 1, requests - 1, step do
    for _, times in ipairs(spares_lua and { 1, math.maxinteger } or { TIMES[1 + (after // step) % 3] }) do
      local ok, problem, blocks = pcall(in_child, after, times)
      if ok and blocks > blocks_kept + 3 then ok, problem = false, blocks - blocks_kept .. " blocks were not freed" end
      if not ok then failures[#failures + 1] = ("%d times after %d: %s"):format(times, after, problem) end
      count = count + 1
    end
  end
  trials.report(name .. (spares_lua and ", C" or ", Lua and C"), count, failures)
end

for _, each in ipairs(TASKS) do
  local name, prepare, task = table.unpack(each)
  if is_chosen(name) then
    local vm <close> = prepare()
    collectgarbage()
    sweep_task(name, vm, task, true)
    sweep_task(name, vm, task, false)
  end
end

local SCRIPT = ("require 'moonjar'.new { classpath = %q }:call('Chores', 'stillWorks')"):format(classes)
assert(utils.writefile(folder .. "/script.lua", SCRIPT))

for _, words in ipairs {
  { "run", "-cp", classes, "Playground" }, { "explain", "-cp", classes, "Playground" },
  { "debug", "-cp", classes, "Playground" }, { "--report", "page.html", "script.lua" },
  { "pack", "script.lua", "-o", "pack.zip" },
} do
  local function run(after, times)
    local env = { SCARCITY = after .. " " .. times, LD_PRELOAD = "scarcity.so" }
    return process.run { paths.moonjar, cwd = folder, env = env, stdin = "next\nmemory\n", timeout = 600,
      table.unpack(words) }
  end
  if is_chosen(words[1]) then
    local count, failures = 0, {}
    for after = math.random(stride) - 1, tonumber(run(0, 0).stderr:match "requests: (%d+)") - 1, stride do
      local times = TIMES[1 + count % 3]
      local outcome = run(after, times)
      if outcome.code > 1 or outcome.code == 1 and not trials.names_shortage(outcome.stdout .. outcome.stderr) then
        failures[#failures + 1] = ("%d times after %d: exit %d %s"):format(times, after, outcome.code, outcome.stderr)
      end
      count = count + 1
    end
    trials.report(words[1], count, failures)
  end
end
trials.finish()
