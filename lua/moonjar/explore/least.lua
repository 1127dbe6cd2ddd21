-- moonjar.min_limit: the least limit under which a program completes.
--
-- One roomy run, the survey, gives a guess, which is most often right. Trials under real limits then settle it.
local Bracket = require "moonjar.explore.bracket"
local caller = require "moonjar.caller"
local Errand = require "moonjar.vm.errand"
local Forecast = require "moonjar.explore.forecast"
local jobs = require "moonjar.explore.jobs"
local launcher = require "moonjar.launcher"
local List = require "pl.List"
local outcome = require "moonjar.outcome"
local trial = require "moonjar.explore.trial"
local Tries = require "moonjar.explore.tries"

local M = {}

local KB, MB, GB = 1 << 10, 1 << 20, 1 << 30
local LEAST_ROOMY_HEAP = 64 * MB

---@class moonjar.Limit
---@field option? string of moonjar.new, which sets it
---@field flags string[] patterns of the flags that would override that
---@field unit integer smaller steps make no difference to the VM
---@field least integer
---@field most integer unless the option is given

---@type table<moonjar.Area, moonjar.Limit>
local LIMITS = {
  heap = { option = "heap", unit = 2 * MB, least = 2 * MB, most = GB,
    flags = { "^%-Xm[sx]", "^%-XX:MaxHeapSize=", "^%-XX:InitialHeapSize=" } },
  metaspace = { option = "metaspace", unit = 64 * KB, least = 64 * KB, most = GB,
    flags = { "^%-XX:MaxMetaspaceSize=" } },
  direct = { option = "direct", unit = 1, least = 0, most = 2 * GB, flags = { "^%-XX:MaxDirectMemorySize=" } },
  native = { option = "ram", unit = 64 * KB, least = 64 * KB, most = 4 * GB, flags = { "^%-XX:MaxRAM=" } },
  stack = { option = "stack", unit = 4 * KB, least = 128 * KB, most = 64 * MB,
    flags = { "^%-Xss", "^%-XX:ThreadStackSize=" } },
  threads = { unit = 1, least = 1, most = 10000, flags = {} },
}

---@class moonjar.Quest
---@field area moonjar.Area
---@field limit moonjar.Limit
---@field most integer the largest limit to try
---@field show fun(limit: integer): string
---@field options moonjar.Options
---@field program table the main class and its arguments, with the count in `n`

---@param quest moonjar.Quest
---@param vm moonjar.Vm
---@param value integer
---@return fun(): integer? most that has been in use, where the result's peak does not tell
local function watch(quest, vm, value)
  local most
  if quest.area == "heap" then
    vm:listen("gc_end", function(event)
      if event.kind == "full" then most = math.max(most or 0, event.after + (event.size or 0)) end
    end)
  elseif quest.area == "threads" then
    vm:limit { threads = value }
    local function count() most = math.max(most or 0, #vm:threads()) end
    vm:listen("main", count)
    vm:listen("thread_start", count)
  elseif quest.area == "stack" then
    vm:listen("oom", function() most = vm:open_machine():result().peak.stack end)
  end
  return function() return most end
end

---The run with the largest limit, in a job.
---@param quest moonjar.Quest
---@param is_shaped boolean whether the heap is made and collected for a forecast, and not as in a trial
---@return moonjar.Result
---@return integer guess at the least limit
local function survey(quest, is_shaped)
  local options, area, limit = quest.options, quest.area, quest.limit
  local changes = limit.option and { [limit.option] = quest.most } or {}
  if is_shaped then changes.flags = List(Forecast.FLAGS):extend(options.flags) end
  local vm <close> = trial.open(options, changes)
  local forecast, seen = area == "heap" and Forecast.follow(vm, limit.unit, is_shaped), watch(quest, vm, quest.most)
  local result = vm:run(table.unpack(quest.program, 1, quest.program.n))
  if forecast then return result, forecast:bytes() end
  local memory = vm:memory()
  local others = area == "native" and memory.ram.committed - memory.native.committed or 0
  return result, (seen() or result.peak[area] or 0) + others
end

---One trial, in a job. The first shortage settles the matter, so the job ends there.
---@param quest moonjar.Quest
---@param value integer
---@param budget integer
---@return moonjar.Result
---@return integer peak
local function try(quest, value, budget)
  local changes = { budget = budget }
  if quest.limit.option then changes[quest.limit.option] = value end
  local vm <close> = trial.open(quest.options, changes)
  vm.listeners.oom = {} -- which would take the time to explain it
  local seen = watch(quest, vm, value)
  vm:listen("oom", function() jobs.finish({ oom = {} }, seen()) end)
  local result = vm:run(table.unpack(quest.program, 1, quest.program.n))
  local peak = seen() or result.peak[quest.area] or 0
  if quest.area == "heap" and result.outcome == "exit" then
    Errand.collect(vm, "full", "none") -- as no finalizer runs after the end
  end
  return result, math.max(peak, seen() or 0)
end

---@param area any
---@param given moonjar.Options
---@param ... any
---@return moonjar.Quest
local function make_quest(area, given, ...)
  local limit = LIMITS[area] or caller.raise("%s is not an area: expected one of %s", caller.show(area),
    table.concat(require "moonjar.core".areas, ", "))
  local options = trial.prepare(given)
  options.flags = List(options.flags or {}):filter(function(flag) return not trial.is_among(flag, limit.flags) end)
  for _, flag in ipairs((launcher.parse(options.flags, { folder = caller.folder() }) or {}).arguments or {}) do
    if trial.is_among(flag, limit.flags) then
      caller.raise("flags: an @argfile has %s, which would override each limit that is tried", flag)
    end
  end
  return {
    area = area, limit = limit, most = options[limit.option] or limit.most, options = options,
    program = table.pack(...), show = limit.option and require "moonjar.size".format or tostring,
  }
end

---@param quest moonjar.Quest
---@param result moonjar.Result
---@return nil
---@return string
---@return moonjar.Result
local function give_up(quest, result)
  local why = "the program does not complete even with a limit of %s: %s"
  return nil, why:format(quest.show(quest.most), outcome.describe(result)), result
end

---@param area moonjar.Area
---@param given moonjar.Options
---@param ... any the main class and its arguments
---@return integer? limit
---@return integer|string peak or why there is no such limit
---@return moonjar.Result result
function M.find(area, given, ...)
  local quest = make_quest(area, given, ...)
  local unit, own_budget = quest.limit.unit, quest.options.budget
  local fails, passes = quest.limit.least // unit - 1, (quest.most + unit - 1) // unit + 1
  local tries <close> = Tries.new(quest, try, own_budget or trial.budget(0))
  ---Small answers are common, and trials that fail are short. So until there is a guess, the search is from below.
  local function run_survey(is_shaped)
    return tries:survey(function() return survey(quest, is_shaped) end, Bracket.new(fails, passes, fails + 1))
  end

  local is_shaped = area == "heap" and quest.most >= LEAST_ROOMY_HEAP and not quest.options.young
  local result, guess = run_survey(is_shaped)
  -- The program may have minded the forecast's collections, as by counting on a soft reference.
  if is_shaped and not result.oom and not trial.completes(result) then result, guess = run_survey(false) end
  if not trial.completes(result) then return give_up(quest, result) end

  tries.budget = own_budget or trial.budget(result.ticks)
  local answer = tries:settle(Bracket.new(fails, passes, math.max(fails + 1, -(-guess // unit))))
  if answer == passes then return give_up(quest, (run_survey(false))) end
  -- Heaps and stacks are measured only now and then, and the trial that just failed was measured at its fullest.
  local enough, too_little = tries.made[answer], (area == "heap" or area == "stack") and tries.made[answer - 1] or {}
  return answer * unit, math.max(enough.peak or 0, too_little.peak or 0), enough.result
end

return M
