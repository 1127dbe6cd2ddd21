-- The `vm` that scripts hold: a machine, and the one loop that runs it.
--
-- The loop gives each event to the listeners of its kind, and goes on until one of them returns a stop.
-- Everything else that a vm can do is a part, which adds methods and listens.
local caller = require "moonjar.caller"
local core = require "moonjar.core"
local journal = require "moonjar.journal"

---@class moonjar.VmPart
---@field methods? table<string, function> added to every vm
---@field attach? fun(vm: moonjar.Vm, options: moonjar.Options) called when a vm opens
---@field report? fun(vm: moonjar.Vm, result: moonjar.Result) adds its fields to a result

---@type moonjar.VmPart[]
local PARTS = {
  (require "moonjar.vm.streams"),
  (require "moonjar.vm.program"),
  (require "moonjar.vm.shortage"),
  (require "moonjar.vm.stopping"),
  (require "moonjar.vm.hooks"),
  (require "moonjar.vm.classes"),
  (require "moonjar.vm.objects"),
  (require "moonjar.vm.calls"),
  (require "moonjar.vm.junit"),
  (require "moonjar.vm.limits"),
  (require "moonjar.vm.exploring"),
  (require "moonjar.vm.placement"),
  (require "moonjar.vm.memory"),
  (require "moonjar.vm.code"),
  (require "moonjar.vm.debugging"),
}

---@class moonjar.Stop
---@field reason string
---@field frame? moonjar.Frame the innermost of the thread that stopped
---@field thread? string its name
---@field event? moonjar.Event
---@field message? string at the start of a record, why it reaches no further back
---@field hook? moonjar.Hook that asked for the stop
---@field value? any after `finish`, what the method returned
---@field result? moonjar.Result at the end

---@alias moonjar.Listener fun(event: moonjar.Event): moonjar.Stop?

---@class moonjar.Vm
---@field machine? moonjar.Machine nil once closed
---@field plan moonjar.Plan what it was opened with
---@field listeners table<string, moonjar.Listener[]> a list is replaced and never changed, as it may be in use
---@field event? moonjar.Event that it is stopped at
---@field stop? moonjar.Stop the latest
---@field errands integer how many are open
local Vm = {}
Vm.__index = Vm
Vm.__name = "moonjar.Vm"

local is_finalizing = core.is_finalizing

---@param name string
---@param method function
local function add_checked(name, method)
  Vm[name] = function(self, ...)
    if getmetatable(self) ~= Vm then caller.raise("%s is a method: write vm:%s(...), with a colon", name, name) end
    if is_finalizing() then caller.check_finalizer() end
    return method(self, ...)
  end
end

for _, part in ipairs(PARTS) do
  for name, method in pairs(part.methods or {}) do add_checked(name, method) end
end

---All that is needed to open a VM.
---@class moonjar.Plan
---@field config moonjar.Config
---@field program? moonjar.Program what runs if no main class is given
---@field classpath string[] the real paths
---@field sources? string the folder that has the Java which was compiled for it

---@param plan moonjar.Plan
---@param options moonjar.Options
---@return moonjar.Vm?
---@return string? err
function Vm.open(plan, options)
  local machine, problem = core.open(plan.config)
  if not machine then return nil, problem end
  local vm = setmetatable({ machine = machine, plan = plan, listeners = {}, errands = 0 }, Vm)
  machine:set_owner(vm)
  for _, part in ipairs(PARTS) do
    if part.attach then part.attach(vm, options) end
  end
  if journal.current then journal.current:follow(vm) end
  return vm
end

---The machine, for a method to use. Raises an error if the VM is closed.
---@return moonjar.Machine
function Vm:open_machine()
  return self.machine or caller.raise "the VM is closed" --[[@as moonjar.Machine]]
end

---Calls `listener` at each event of a kind, after those that were there before it.
---@param kind string a name from include/moonjar/events.h
---@param listener moonjar.Listener
function Vm:listen(kind, listener)
  self:open_machine():watch(kind, true)
  local listeners = { table.unpack(self.listeners[kind] or {}) }
  listeners[#listeners + 1] = listener
  self.listeners[kind] = listeners
end

---@param kind string
---@param listener moonjar.Listener
function Vm:unlisten(kind, listener)
  local rest = {}
  for _, other in ipairs(self.listeners[kind] or {}) do
    if other ~= listener then rest[#rest + 1] = other end
  end
  self.listeners[kind] = rest
  if self.machine and #rest == 0 then self.machine:watch(kind, false) end
end

local NONE, run_hook = {}, require "moonjar.vm.hooks".methods.run_hook

---Runs Java to the next event, and gives that to every listener and then to every hook that it passed. Any of them may
---raise an error, yield or resume the VM itself.
---@return moonjar.Event
---@return moonjar.Stop? stop the first that was asked for
function Vm:dispatch()
  local event, first_hook, other_hooks = (self.machine or self:open_machine()):resume()
  local listeners, stop = self.listeners[event.event] or NONE, nil
  self.event = event
  for i = 1, #listeners do
    local wanted = listeners[i](event)
    stop = stop or wanted
  end
  if not first_hook then return event, stop end
  local wanted = run_hook(self, first_hook, event)
  stop = stop or wanted
  for _, hook in ipairs(other_hooks or NONE) do
    wanted = run_hook(self, hook, event)
    stop = stop or wanted
  end
  return event, stop
end

---@param vm moonjar.Vm
---@param stop moonjar.Stop
---@param event moonjar.Event
---@return moonjar.Stop
local function complete(vm, stop, event)
  stop.event, vm.stop = stop.event or event, stop
  if vm.rerun then vm.rerun:warn_if_strayed(stop.reason == "exit") end
  if stop.reason == "step" then stop.value = stop.event.value end
  if not stop.result then stop.frame, stop.thread = vm:open_machine():top(event.thread_id) end
  return stop
end

---Makes the present event a stop, for a VM that has been put there.
---@param stop moonjar.Stop
---@return moonjar.Stop
function Vm:stop_here(stop)
  return complete(self, stop, self.event or { event = "pause" })
end

---Runs Java until a listener or a hook asks for a stop, an interrupt comes or the run ends. Inside a call from
---Lua, it also stops when that returns.
---@param pending? fun(): moonjar.Stop? asked after each event
---@return moonjar.Stop
function Vm:resume(pending)
  while true do
    local event, stop = self:dispatch()
    local kind = event.event
    if kind == "end" then
      local result = self:result()
      stop = { reason = result.outcome, result = result }
    elseif kind == "interrupt" or kind == "stall" or kind == "return" then
      stop = stop or { reason = kind == "stall" and "deadlock" or kind }
    end
    stop = stop or pending and pending()
    if stop then return complete(self, stop, event) end
  end
end

---The run so far.
---@return moonjar.Result
function Vm:result()
  local result = self:open_machine():result()
  for _, part in ipairs(PARTS) do
    if part.report then part.report(self, result) end
  end
  return result
end

---The bytes `used`, `committed` and at most (`max`) in each space.
---@return moonjar.Memory
function Vm:memory()
  return self:open_machine():memory()
end

---Gives back all that the VM holds. Closing it again does nothing.
function Vm:close()
  local machine = self.machine
  if not machine then return end
  if journal.current then journal.current:finish(self) end
  self:warn_of_unbound()
  if self.rerun then self.rerun:warn_if_strayed() end
  if self.history then self.history:close() end
  self.machine, self.listeners = nil, {}
  if self.census then self.census:close() end
  machine:close()
  self:close_streams()
end

for _, name in ipairs { "result", "memory", "close" } do add_checked(name, Vm[name]) end
Vm.__close = Vm.close

return Vm
