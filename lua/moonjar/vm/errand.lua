-- Work that Lua has Java do, on a thread that is kept for it. What an errand makes stays alive until it is closed.
local caller = require "moonjar.caller"
local throwable = require "moonjar.vm.throwable"

-- At these no thread is in the middle of something that the script is looking at. A thread that is writing or reading
-- also holds its stream's lock, which a call may need.
local NO_THREAD_STOPPED = { idle = true, alarm = true, ["end"] = true, output = true, input = true }

---@class moonjar.Errand
---@field vm moonjar.Vm
---@field machine moonjar.Machine
---@field errand lightuserdata
---@field thread_id integer
---@field outer? moonjar.Event the event that the VM was stopped at
---@field freeze? boolean whether an unfinished task should never run again
---@field ending? moonjar.Event of the program, if that came meanwhile and stopped the threads that a task may wait for
local Errand = {}
Errand.__index = Errand

---@param vm moonjar.Vm
---@param company "all"|"cleaners"|"none" which other threads run meanwhile; the stopped one never does
---@return moonjar.Errand
function Errand.open(vm, company)
  vm:boot()
  local machine, outer = vm:open_machine(), vm.event
  local stopped = outer and not NO_THREAD_STOPPED[outer.event] and outer.thread_id or nil
  local errand, thread_id = machine:open_errand(stopped, company)
  vm.errands = vm.errands + 1
  return setmetatable({ vm = vm, machine = machine, errand = errand, thread_id = thread_id, outer = outer }, Errand)
end

function Errand:__close()
  local vm = self.vm
  vm.errands, vm.event = vm.errands - 1, self.outer
  if vm.machine then self.machine:close_errand(self.errand, self.freeze) end
end

---@param object moonjar.Handle
function Errand:keep(object)
  self.machine:keep(self.errand, object)
end

---Raises the error for a task that cannot finish.
---@param outcome string
---@param message string
function Errand:give_up(outcome, message)
  local stack = self.machine:stack(self.thread_id)
  error(throwable.raised { class = outcome, outcome = outcome, message = message, stack = stack }, 0)
end

---@return string why nothing can run
function Errand:explain_stall()
  for _, thread in ipairs(self.machine:threads()) do
    if thread.id == self.thread_id and thread.owner then
      return ('deadlock: the call waits for %s, which the thread "%s" holds'):format(thread.waits_for, thread.owner)
    end
  end
  return "deadlock: the call waits, and no thread that could wake it can run"
end

---Gives the next event to its listeners, and passes any stop.
---@return moonjar.Event
function Errand:dispatch()
  local event = self.vm:dispatch()
  local kind = event.event
  if kind == "end" then self.ending = event end
  if kind == "interrupt" then
    self.freeze = true
    caller.raise "interrupted"
  elseif kind == "stall" and not self.ending then
    self:give_up("deadlock", self:explain_stall())
  elseif kind == "stall" or kind == "end" and event.thread_id == self.thread_id then
    if self.ending.message == "budget" then self:give_up("budget", "the budget was spent during the call") end
    self:give_up("exit", "the call made the program exit")
  end
  return event
end

---An mj_task.
---@class moonjar.Task
---@field kind "load"|"initialise"|"string"|"array"|"instance"|"invoke"|"define"|"minor"|"full"|"soft"
---@field class? moonjar.Handle
---@field method? integer its position in the class
---@field text? string
---@field types? string a letter for each value
---@field values? any[]
---@field exempt? boolean it only prepares arguments

---The task that loads a class.
---@param name string
---@param loader? moonjar.Handle
---@return moonjar.Task
function Errand.loading(name, loader)
  return { kind = "load", text = name, types = "L", values = { loader }, exempt = true }
end

---@param task moonjar.Task
---@return boolean returned
---@return any value what it returned or threw; a String that an exempt task makes is a handle
function Errand:try(task)
  local machine, errand = self.machine, self.errand
  machine:start_task(errand, task)
  while true do
    self:dispatch()
    local state, value = machine:errand_state(errand, task.exempt)
    if state ~= "busy" then return state == "returned", value end
  end
end

---Runs one collection.
---@param vm moonjar.Vm
---@param kind "full"|"minor"|"soft"
---@param company "cleaners"|"none"
function Errand.collect(vm, kind, company)
  local errand <close> = Errand.open(vm, company)
  errand:run { kind = kind }
end

---Raises a Java exception as a Lua error.
---@param exception moonjar.Handle
function Errand:raise(exception)
  self:keep(exception)
  local described, overrides = throwable.describe(self.vm, exception)
  for _, each in ipairs(overrides) do
    local returned, message = self:try {
      kind = "invoke", class = each.method.holder, method = each.method.index, types = "L", values = { each.object },
    }
    if returned then each.described.message = message end
  end
  error(throwable.raised(described, exception), 0)
end

---Runs a task, and raises what it throws as a Lua error.
---@param task moonjar.Task
---@return any
function Errand:run(task)
  local returned, value = self:try(task)
  if not returned then self:raise(value) end
  return value
end

return Errand
