-- The stops that a debugger offers beyond breakpoints and steps, and the way in to the prompt.
local caller = require "moonjar.caller"

local SHORTAGE_ERRORS = { ["java.lang.OutOfMemoryError"] = true, ["java.lang.StackOverflowError"] = true }

---@class moonjar.Vm
---@field limits_set? integer how often `limit` and `fail` have been called
---@field echoes? boolean
local Vm = {}

---Stops at the first shortage, before its error is thrown, and again at the first after each `limit` or `fail`.
---@return moonjar.Hook
function Vm:break_at_shortage()
  local first_at, limits_set = math.maxinteger, nil
  return self:on("oom", function()
    -- Ticks are compared, so that a run which has gone back in time stops there again.
    local ticks = self:open_machine():result().ticks
    if ticks > first_at and limits_set == self.limits_set then return false end
    first_at, limits_set = ticks, self.limits_set
    return true
  end)
end

---Stops where an exception is thrown that will end its thread, before the stack unwinds. It passes over the error of a
---shortage that has just been stopped at.
---@return moonjar.Hook
function Vm:break_at_uncaught()
  local latest
  return self:on("throw", function(e)
    if e.caught or e.object == latest or self.errands > 0 or not self.booted then return false end
    latest = e.object
    local before = self.stop and self.stop.event or {}
    return not (SHORTAGE_ERRORS[e.class] and before.event == "oom" and before.thread_id == e.thread_id)
  end)
end

---@param frame? moonjar.Frame
---@return integer
local function depth_of(frame)
  local depth = 0
  while frame do depth, frame = depth + 1, frame.caller end
  return depth
end

---Runs until the stopped thread reaches a place, or its method returns.
---@param place? string as for `break_at`; by default any later line of this call, which leaves a loop
---@return moonjar.Stop
function Vm:run_until(place)
  local from = self.event and self.event.frame or caller.raise "no method is running" --[[@as moonjar.Frame]]
  local thread_id, line, depth = from.thread_id, from.line, depth_of(from)
  local hook <close> = place and self:break_at(place, function(frame) return frame.thread_id == thread_id end)
    or self:on("instruction", { within = from.class, method = from.method }, function(e)
      return e.frame.line > line and e.thread_id == thread_id and depth_of(e.frame) == depth
    end)
  local stop = self:finish()
  if stop.hook == hook then stop.reason, stop.hook = "step", nil end
  return stop
end

---From now on, also writes the output that is being captured to the process's own streams.
function Vm:echo()
  self.echoes = true
end

---Opens the prompt where the VM is stopped, and returns when the user leaves it.
---@return moonjar.Stop? stop where the user left the VM
function Vm:repl()
  self:open_machine()
  require "moonjar.repl.scripts".prompt(self)
  return self.stop
end

---@class moonjar.DebuggingPart: moonjar.VmPart
---@field on_open? fun(vm: moonjar.Vm) set while a script is being debugged
local part = { methods = Vm }

function part.attach(vm)
  if part.on_open then part.on_open(vm) end
end

return part
