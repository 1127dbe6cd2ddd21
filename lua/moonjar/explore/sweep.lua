-- vm:sweep: one branch counts the requests, and then each fails in a branch of its own.
local branch = require "moonjar.explore.branch"
local caller = require "moonjar.caller"
local fields = require "moonjar.fields"
local jobs = require "moonjar.explore.jobs"
local progress = require "moonjar.progress"
local words = require "moonjar.words"

local M = {}

-- A trial hangs if it takes this many times as long as the one with no failure, and at least these ticks or seconds.
local PATIENCE, LEAST_BUDGET, LEAST_TIMEOUT = 50, 20000000, 60
local NEVER = math.maxinteger
local MOST_SHOWN = 10

---@class moonjar.Sweep
---@field area? moonjar.Area "heap" by default; for "stack", each call is a request
---@field run fun(vm: moonjar.Vm) makes the requests; an error may escape it
---@field check? fun(vm: moonjar.Vm) raises an error if the program is no longer sound
---@field lasting? boolean whether every later request of `run` fails too
---@field budget? integer ticks after which a trial hangs
---@field timeout? integer seconds after which it does
---@field jobs? integer how many run at once; by default as --jobs says, or one for each processor
---@field shard? string "K/N": only every N-th request, from the K-th; by default as --shard says

local CHECKS = {
  area = fields.area, run = fields.of_type "function", check = fields.of_type "function", lasting = fields.boolean,
  budget = fields.positive, timeout = fields.positive, jobs = fields.positive, shard = jobs.parse_shard,
}

---The trials that went wrong after a request failed at one stack.
---@class moonjar.Failure
---@field stack moonjar.StackEntry[] of the request, innermost first
---@field message string from the first of those trials
---@field requests integer[] the numbers of their requests, counted from 1
---@field open fun(self: moonjar.Failure) opens the REPL at the first, in a branch

---@class moonjar.SweepResult
---@field trials integer
---@field failures moonjar.Failure[] in the order of their first requests; `tostring` prints them

---Calls `run` with a request planned to fail, and then `check`. A trial that cannot go on ends its job at once.
---@param vm moonjar.Vm
---@param sweep moonjar.Sweep
---@param request integer
---@param at_failure? fun()
---@return string? message if it went wrong
---@return moonjar.StackEntry[]? stack of the request that failed
---@return integer requests that succeeded before it
local function try(vm, sweep, request, at_failure)
  local machine, stack = vm:open_machine(), nil
  local deadline, is_held = NEVER, false -- at the prompt, the user decides how long it goes on
  local function set_deadline()
    if not sweep.budget then return end
    deadline = machine:moment() + sweep.budget
    machine:pause_at(deadline)
  end
  local function give_up(message)
    if not is_held then jobs.finish(message, stack) end
  end

  branch.enter(vm)
  vm.listeners.oom = {} -- which would take the time to explain it
  vm:listen("oom", function(event)
    if stack or event.area ~= sweep.area then return end
    stack = machine:stack(event.thread_id)
    vm.shortage = vm.shortage or { area = event.area, message = event.message, stack = stack, memory = vm:memory() }
    if not at_failure then return end
    is_held = true
    at_failure()
    is_held = false
    set_deadline()
  end)
  local why_stuck = "deadlock: every thread waits, and none can be woken"
  vm:listen("pause", function()
    if machine:moment() >= deadline then give_up(("hang: still running after %d ticks"):format(sweep.budget)) end
  end)
  vm:listen("stall", function() give_up(why_stuck) end)
  vm:listen("end", function(event)
    if machine:result().outcome == "deadlock" then give_up(why_stuck) end
    if event.message == "budget" then give_up "hang: the VM's budget was spent" end
    why_stuck = "exit: the program exited while a call waited for one of its threads"
  end)

  if not at_failure then set_deadline() end
  machine:plan_failures(sweep.area, request - 1, sweep.lasting and NEVER or 1)
  local ran, escaped = pcall(sweep.run, vm)
  if not ran and request == NEVER then error(escaped, 0) end
  local left = machine:requests_left(sweep.area)
  machine:plan_failures(sweep.area, 0, 0)
  local sound, problem = pcall(sweep.check or function() end, vm)
  return not sound and tostring(problem) or nil, not sound and stack or nil, request - 1 - left
end

---The stack of a trial that did not live to report it.
---@param vm moonjar.Vm
---@param sweep moonjar.Sweep
---@param request integer
---@return moonjar.StackEntry[]?
local function find_stack(vm, sweep, request)
  local pool <close> = jobs.pool { jobs = 1, timeout = sweep.timeout }
  pool:start(request, function()
    try(vm, sweep, request, function() jobs.finish(vm:open_machine():stack(vm.event.thread_id)) end)
  end)
  return (select(2, pool:wait()).values or {})[1]
end

---@param stack moonjar.StackEntry[]
---@return string
local function format_stack(stack)
  local lines = {}
  for i, entry in ipairs(stack) do lines[i] = "\n    at " .. words.frame(entry) end
  return table.concat(lines)
end

---@param failure moonjar.Failure
---@return string
local function format_failure(failure)
  local others = #failure.requests - 1
  return ("%s\n  after failing request %d%s%s%s"):format(failure.message, failure.requests[1],
    others > 0 and (" (and %d more)"):format(others) or "", format_stack { table.unpack(failure.stack, 1, MOST_SHOWN) },
    #failure.stack > MOST_SHOWN and "\n    ..." or "")
end

---@param result moonjar.SweepResult
---@return string
local function format_result(result)
  local parts = { ("%d trials, with failures at %d of their stacks"):format(result.trials, #result.failures) }
  for i, failure in ipairs(result.failures) do parts[i + 1] = tostring(failure) end
  return table.concat(parts, "\n\n")
end

---@param vm moonjar.Vm
---@param sweep moonjar.Sweep
---@return metatable
local function failure_type(vm, sweep)
  local ticks, changes = vm:open_machine():moment(), vm:open_machine():changes()
  local function open(failure)
    if ticks ~= vm:open_machine():moment() or changes ~= vm:open_machine():changes() then
      caller.raise "the VM has run or changed since the sweep, so its failures cannot be opened"
    end
    local pool <close> = jobs.pool { jobs = 1, interactive = true }
    local function prompt()
      print(("Request %d is about to fail. When you leave the prompt, the trial goes on."):format(failure.requests[1]))
      vm:repl()
    end
    pool:start(true, function() return try(vm, sweep, failure.requests[1], prompt) end)
    local message = jobs.values(select(2, pool:wait()), "the trial")
    print(message and "The trial failed: " .. message or "The trial passed.")
  end
  return { __index = { open = open }, __tostring = format_failure }
end

---@param wrong table<integer, { message: string, stack: moonjar.StackEntry[] }> by request
---@param metatable metatable
---@return moonjar.Failure[]
local function group(wrong, metatable)
  local failures, by_stack = {}, {}
  for request, each in require "pl.tablex".sort(wrong) do
    local key = format_stack(each.stack)
    if not by_stack[key] then
      by_stack[key] = setmetatable({ message = each.message, stack = each.stack, requests = {} }, metatable)
      failures[#failures + 1] = by_stack[key]
    end
    table.insert(by_stack[key].requests, request)
  end
  return failures
end

---Runs the trial in which nothing fails, and sets the limits of the others from it.
---@param vm moonjar.Vm
---@param sweep moonjar.Sweep
---@return integer requests
local function count_requests(vm, sweep)
  local pool <close> = jobs.pool { jobs = 1, timeout = sweep.timeout }
  local start, start_ticks = os.time(), vm:open_machine():moment()
  pool:start(true, function()
    local message, _, requests = try(vm, sweep, NEVER)
    return message, requests, (vm:open_machine():moment())
  end)
  local message, requests, ticks = jobs.values(select(2, pool:wait()), "the trial in which nothing fails")
  if message then caller.raise("the sweep goes wrong even when no request fails: %s", message) end
  sweep.budget = sweep.budget or math.max(LEAST_BUDGET, PATIENCE * (ticks - start_ticks))
  sweep.timeout = sweep.timeout or math.max(LEAST_TIMEOUT, PATIENCE * (os.time() - start))
  return requests
end

---@param vm moonjar.Vm
---@param given moonjar.Sweep
---@return moonjar.SweepResult
function M.run(vm, given)
  local sweep = fields.check("sweep", given, CHECKS)
  if not sweep.run then caller.raise "sweep needs `run`, a function that makes the requests" end
  sweep.area = sweep.area or "heap"
  vm:boot()
  branch.check(vm)
  local last = count_requests(vm, sweep)
  local request, step, count = jobs.share(last, sweep.shard)
  local pool <close> = jobs.pool { jobs = sweep.jobs, timeout = sweep.timeout }
  local line <close> = progress.start()
  local function trial(number) return try(vm, sweep, number) end

  local wrong = {}
  vm:open_machine():prepare_to_fork()
  for done = 1, count do
    while request <= last and pool:has_room() do
      pool:start(request, trial)
      request = request + step
    end
    local ended, reply = pool:wait()
    if reply.crash then reply = { values = table.pack("the trial " .. reply.crash, find_stack(vm, sweep, ended)) } end
    local message, stack = jobs.values(reply, "a trial")
    if message then wrong[ended] = { message = message, stack = stack or {} } end
    line:bar(done, count, "trials")
  end
  local failures = group(wrong, failure_type(vm, sweep))
  return setmetatable({ trials = count, failures = failures }, { __tostring = format_result })
end

return M
