-- moonjar.min_limit: the least limit under which a program completes.
--
-- One roomy run gives a guess, which for the heap is most often right. From there the search takes growing strides
-- until it has passed the answer, and then bisects. Spare jobs only try what it may ask next, so the answer does not
-- depend on how many there are.
local caller = require "moonjar.caller"
local Forecast = require "moonjar.explore.forecast"
local jobs = require "moonjar.explore.jobs"
local List = require "pl.List"
local outcome = require "moonjar.outcome"
local progress = require "moonjar.progress"
local trial = require "moonjar.explore.trial"

local M = {}

local KB, MB, GB = 1 << 10, 1 << 20, 1 << 30
local STRIDE_GROWTH = 2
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
    vm:listen("thread_start", function() most = math.max(most or 0, #vm:threads()) end)
  end
  return function() return most end
end

---The run with the largest limit, in a job.
---@param quest moonjar.Quest
---@param most integer
---@param is_plain? boolean whether the heap has the shape that it has in a trial, and not the one for a forecast
---@return moonjar.Result
---@return integer guess at the least limit
local function survey(quest, most, is_plain)
  local options, area = quest.options, quest.area
  local changes = quest.limit.option and { [quest.limit.option] = most } or {}
  if area == "heap" and most >= LEAST_ROOMY_HEAP and not (is_plain or options.young) then
    changes.flags = List(Forecast.FLAGS):extend(options.flags)
  end
  local vm <close> = trial.open(options, changes)
  local forecast, seen = area == "heap" and Forecast.follow(vm), watch(quest, vm, most)
  local result, memory = vm:run(table.unpack(quest.program, 1, quest.program.n)), vm:memory()
  if forecast then return result, forecast:finish(memory) end
  local others = area == "native" and memory.ram.committed - memory.native.committed or 0
  return result, (seen() or result.peak[area] or 0) + others
end

---One trial, in a job. The first shortage settles the matter, so the job ends there.
---@param quest moonjar.Quest
---@param value integer
---@return moonjar.Result
---@return integer peak
local function try(quest, value)
  local vm <close> = trial.open(quest.options, quest.limit.option and { [quest.limit.option] = value } or {})
  local seen = watch(quest, vm, value)
  vm.listeners.oom = { function() jobs.finish({ oom = {} }, quest.area == "heap" and seen()) end }
  local result = vm:run(table.unpack(quest.program, 1, quest.program.n))
  local peak = seen() or result.peak[quest.area] or 0
  if quest.area == "heap" and result.outcome == "exit" then pcall(vm.gc, vm) end
  return result, math.max(peak, seen() or 0)
end

---The next value to try, in units, given those that are known to pass or fail.
---@param known table<integer, boolean>
---@param fails integer
---@param guess integer
---@param passes integer
---@return integer? next nil once the answer is known
---@return integer? answer
local function decide(known, fails, guess, passes)
  local at, stride = guess, 1
  while passes - fails > 1 do
    if at <= fails or at >= passes then at, stride = (fails + passes) // 2, passes end
    if known[at] == nil then return at end
    if known[at] then passes, at = at, at - stride else fails, at = at, at + stride end
    stride = stride * STRIDE_GROWTH
  end
  return nil, passes
end

---What may be asked soon, the surest first.
---@param known table<integer, boolean>
---@param next_for fun(known: table<integer, boolean>): integer?
---@param count integer
---@return table list
local function foresee(known, next_for, count)
  local wanted, worlds = List(), { known }
  for _, world in ipairs(worlds) do
    local at = #wanted < count and next_for(world)
    if at then
      if not wanted:contains(at) then wanted:append(at) end
      worlds[#worlds + 1] = setmetatable({ [at] = true }, { __index = world })
      worlds[#worlds + 1] = setmetatable({ [at] = false }, { __index = world })
    end
  end
  return wanted
end

---@param area any
---@param given moonjar.Options
---@param ... any
---@return moonjar.Quest
local function make_quest(area, given, ...)
  local limit = LIMITS[area] or caller.raise("%s is not an area: expected one of %s", caller.show(area),
    table.concat(require "moonjar.core".areas, ", "))
  local options = trial.prepare(given)
  options.flags = List(options.flags or {}):filter(function(flag)
    return #List(limit.flags):filter(function(pattern) return flag:find(pattern) end) == 0
  end)
  return { area = area, limit = limit, options = options, program = table.pack(...) }
end

---@param quest moonjar.Quest
---@param most integer
---@param result moonjar.Result
---@return nil
---@return string
---@return moonjar.Result
local function give_up(quest, most, result)
  local shown = quest.limit.option and require "moonjar.size".format(most) or most
  return nil, ("the program does not complete even with a limit of %s: %s"):format(shown, outcome.describe(result)),
    result
end

---@param area moonjar.Area
---@param given moonjar.Options
---@param ... any the main class and its arguments
---@return integer? limit
---@return integer|string peak or why there is no such limit
---@return moonjar.Result result
function M.find(area, given, ...)
  local quest = make_quest(area, given, ...)
  local limit, unit = quest.limit, quest.limit.unit
  local most = quest.options[limit.option] --[[@as integer?]] or limit.most
  local pool <close> = jobs.pool {}
  local line <close> = progress.start()

  pool:start(most, function() return survey(quest, most) end)
  local result, guess = jobs.values(select(2, pool:wait()), "the run")
  if not trial.completes(result) then return give_up(quest, most, result) end
  quest.options.budget = quest.options.budget or trial.budget(result.ticks)

  local known, replies = {}, {}
  local fails, passes = limit.least // unit - 1, (most + unit - 1) // unit + 1
  local function next_for(world) return decide(world, fails, math.max(fails + 1, -(-guess // unit)), passes) end
  while next_for(known) do
    local wanted = foresee(known, next_for, pool.size)
    pool:cancel(function(at) return not wanted:contains(at) end)
    for at in wanted:iter() do
      if not List(pool.keys):contains(at) then pool:start(at, function() return try(quest, at * unit) end) end
    end
    -- A VM that cannot even start raises an error, which here only means that the limit is too low.
    local at, reply = pool:wait()
    if reply.crash then jobs.values(reply, "the run with a limit of " .. at * unit) end
    known[at], replies[at] = reply.values ~= nil and trial.completes(reply.values[1]), reply.values
    line:update("%s: %d %s", area, at * unit, known[at] and "is enough" or "is too little")
  end
  local answer = select(2, next_for(known)) --[[@as integer]]
  if answer == passes then
    pool:cancel()
    pool:start(most, function() return survey(quest, most, true) end)
    return give_up(quest, most, (jobs.values(select(2, pool:wait()), "the run")))
  end
  -- The trial that just failed had the fullest heap.
  local peak = math.max(replies[answer][2], replies[answer - 1] and area == "heap" and replies[answer - 1][2] or 0)
  return answer * unit, peak, replies[answer][1]
end

return M
