-- Starting a program stopped, and going on from one stop to the next.
local caller = require "moonjar.caller"
local defer = require "moonjar.defer"
local fields = require "moonjar.fields"

local NEVER = math.maxinteger
local CHOSEN_PLACES = { breakpoint = true, step = true, enter = true, exit = true, instruction = true }

---@class moonjar.Vm
---@field booted? boolean
local Vm = {}

---@param vm moonjar.Vm
---@param action fun(machine: moonjar.Machine)
---@return table closer that calls `action`, unless the VM has been closed
local function finally(vm, action)
  return defer(function() if vm.machine then action(vm.machine) end end)
end

---Listens until what it returns is closed.
---@param vm moonjar.Vm
---@param kind string
---@param listener moonjar.Listener
---@return table closer
local function listening(vm, kind, listener)
  vm:listen(kind, listener)
  return finally(vm, function() vm:unlisten(kind, listener) end)
end

---Runs until the class library is up, if it is not yet. Whatever needs Java does this for itself.
function Vm:boot()
  if self.booted then return end
  if self.event and self.event.event ~= "end" and self.event.event ~= "interrupt" then
    caller.raise "the VM is stopped in the middle of booting, and can do this only when that is done"
  end
  repeat
    local kind = self:dispatch().event
    if kind == "interrupt" then caller.raise "interrupted" end
    if kind == "end" then caller.raise "the budget was spent before the VM had booted" end
  until self.booted
end

---Starts a program, and stops at the top of its main.
---@param main? string a class; nil for the program that `flags` names
---@param ... string|number its arguments
---@return moonjar.Stop
function Vm:start(main, ...)
  self:launch(main, ...)
  local _step <close> = finally(self, function(machine) machine:step "none" end)
  local _main <close> = listening(self, "main", function(event) self:open_machine():step("entry", event.thread_id) end)
  local _entry <close> = listening(self, "step", function() return { reason = "breakpoint" } end)
  return self:resume()
end

---@param text string
---@return fun(event: moonjar.Event): boolean? finder of the text in the output, however that is cut into pieces
local function output_finder(text)
  local tails = { stdout = "", stderr = "" }
  return function(event)
    local seen = tails[event.stream] .. event.data
    tails[event.stream] = seen:sub(math.max(1, #seen - #text + 2))
    return seen:find(text, 1, true) ~= nil
  end
end

---Resumes until one of the conditions holds. One that is met during a handler's call into Java counts afterwards.
---@param vm moonjar.Vm
---@param conditions table<string, fun(event: moonjar.Event): boolean?> by kind of event
---@return moonjar.Stop
local function resume_until(vm, conditions)
  local listeners, met = {}, nil
  local _listeners <close> = finally(vm, function()
    for kind, listener in pairs(listeners) do vm:unlisten(kind, listener) end
  end)
  for kind, condition in pairs(conditions) do
    listeners[kind] = function(event)
      if not met and condition(event) then met = { reason = kind == "step" and "step" or "event", event = event } end
    end
    vm:listen(kind, listeners[kind])
  end
  return vm:resume(function() return met end)
end

---Whether there is a program, or a call from Lua, to go on with.
---@return boolean
function Vm:has_work()
  return self.program ~= nil or self.errands > 0
end

---Runs until the next stop.
---@param options? { idle: boolean?, output: string? } to stop also when every thread waits, or at this text
---@return moonjar.Stop
function Vm:continue(options)
  local given, conditions = fields.check("continue", options or {}, { idle = fields.boolean, output = fields.text }), {}
  if given.idle then
    local depth = self.errands
    conditions.idle = function() return self.errands == depth end
  end
  if given.output then
    local captured = self.plan.config.captured
    if not (captured and (captured.stdout or captured.stderr)) then
      caller.raise "this VM writes straight to the terminal, so its output cannot be waited for"
    end
    conditions.output = output_finder(given.output)
  end
  if next(conditions) then return resume_until(self, conditions) end
  self:open_machine()
  if not self:has_work() then caller.raise "there is no program to continue: begin with vm:start" end
  return self:resume()
end

---@param seconds any
---@return integer
local function to_nanoseconds(seconds)
  if type(seconds) == "number" and seconds >= 0 and seconds < 3e9 then return math.floor(seconds * 1e9 + 0.5) end
  return caller.raise("expected seconds from 0 to 3e9, not %s", caller.show(seconds))
end

---Runs until that much time has passed on the VM's clock, or to an earlier stop.
---@param seconds number
---@return moonjar.Stop
function Vm:advance(seconds)
  local nanoseconds = to_nanoseconds(seconds)
  self:boot()
  local machine = self:open_machine()
  if machine:result().outcome then return self:resume() end
  machine:set_alarm(nanoseconds)
  local _alarm <close> = finally(self, function() machine:set_alarm(NEVER) end)
  return resume_until(self, { alarm = function() return true end })
end

---Lets the threads that can run do so until all wait, without the clock jumping. The stopped thread stays where it is.
---@param seconds? number of the VM's clock after which it returns anyway; by default 1
function Vm:settle(seconds)
  local errand <close> = require "moonjar.vm.errand".open(self, "all")
  local _idle <close> = listening(self, "idle", function() end)
  errand.machine:set_alarm(to_nanoseconds(seconds or 1))
  local _alarm <close> = finally(self, function(machine) machine:set_alarm(NEVER) end)
  repeat
    local kind = errand:dispatch().event
  until kind == "idle" or kind == "alarm" or kind == "end"
end

---@class moonjar.Thread
---@field id integer
---@field name string
---@field state "runnable"|"blocked"|"waiting"|"parked"|"sleeping"|"io"|"vm"
---@field timed boolean whether its wait has a deadline
---@field daemon boolean
---@field host boolean whether it is one that is kept for Lua
---@field object moonjar.Handle its java.lang.Thread
---@field stack moonjar.StackEntry[]
---@field frame? moonjar.Frame
---@field waits_for? moonjar.Handle a monitor, or what it is parked on
---@field owner? string the thread that holds that
---@field locks moonjar.Handle[] the monitors that it holds

---The threads that are alive, oldest first.
---@return moonjar.Thread[]
function Vm:threads()
  local threads = {}
  for _, thread in ipairs(self:open_machine():threads()) do
    if thread.name and (thread.frame or not thread.host) then threads[#threads + 1] = thread end
  end
  return threads
end

---@param vm moonjar.Vm
---@param wanted string|integer|moonjar.Thread
---@return integer id
local function thread_id(vm, wanted)
  local names = {}
  for i, thread in ipairs(vm:threads()) do
    if thread.name == wanted or thread.id == (type(wanted) == "table" and wanted.id or wanted) then return thread.id end
    names[i] = thread.name
  end
  return caller.raise("there is no thread %s: there are %s", caller.show(wanted), table.concat(names, ", "))
end

---@class moonjar.StepOptions
---@field jdk? boolean whether to stop in the JDK's methods; by default only if the step begins in one
---@field thread? string|integer|moonjar.Thread a name or an id; by default the thread that stopped

---@param vm moonjar.Vm
---@param kind string
---@param options? moonjar.StepOptions
---@return moonjar.Stop
local function step(vm, kind, options)
  local given = fields.check("a step", options or {}, { jdk = fields.boolean, thread = fields.any })
  local machine, event = vm:open_machine(), vm.event
  if machine:result().outcome then return vm:resume() end
  if not (vm:has_work() and event) then return caller.raise "there is nothing to step: begin with vm:start" end
  local id = given.thread and thread_id(vm, given.thread) or event.thread_id
  local frame = machine:top(id)

  -- A stop for a shortage, for output or for rest is in the JDK, but nobody chose to go there.
  local chose_jdk = frame and frame.jdk and CHOSEN_PLACES[event.event]
  machine:step(kind, id, given.jdk or given.jdk == nil and chose_jdk)
  local _step <close> = finally(vm, function() machine:step "none" end)
  return resume_until(vm, { step = function() return true end })
end

---Runs to the next line, going into calls.
---@param options? moonjar.StepOptions
---@return moonjar.Stop
function Vm:step(options)
  return step(self, "into", options)
end

---Runs to the next line, passing over calls.
---@param options? moonjar.StepOptions
---@return moonjar.Stop
function Vm:next(options)
  return step(self, "over", options)
end

---Runs until the current method returns.
---@param options? moonjar.StepOptions
---@return moonjar.Stop
function Vm:finish(options)
  return step(self, "out", options)
end

---Runs one instruction.
---@param options? moonjar.StepOptions
---@return moonjar.Stop
function Vm:stepi(options)
  return step(self, "instruction", options)
end

---@type moonjar.VmPart
local part = { methods = Vm }

function part.attach(vm)
  vm:listen("booted", function() vm.booted = true end)
end

return part
