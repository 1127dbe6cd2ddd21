-- Branches, sweeps and going back. The work is in lua/moonjar/explore/, which is loaded only when it is used.
local caller = require "moonjar.caller"
local defer = require "moonjar.defer"
local fields = require "moonjar.fields"

---@class moonjar.Vm
---@field history? moonjar.History while the run is recorded
---@field rerun? moonjar.Rerun once there has been a checkpoint
---@field goal? integer the ticks at which continue_to stops
local Vm = {}

---Runs `fn` on a copy of the stopped VM and of the script, and returns its plain values. The original is untouched:
---the copy captures its output, and changes only private copies of files.
---@param fn fun(vm: moonjar.Vm): ...
---@return any ...
function Vm:branch(fn)
  return require "moonjar.explore.branch".run(self, fn)
end

---Fails each request that `run` makes in an area, each in its own branch, and then calls `check`.
---@param sweep moonjar.Sweep
---@return moonjar.SweepResult
function Vm:sweep(sweep)
  return require "moonjar.explore.sweep".run(self, sweep)
end

---Marks this moment, to return to.
---@return moonjar.Mark
function Vm:checkpoint()
  return require "moonjar.explore.moves".checkpoint(self)
end

---Returns the VM to a mark, undoing what Java and the script have done to it since. Hooks stay as they are.
---@param mark moonjar.Mark
---@return moonjar.Stop
function Vm:rewind(mark)
  return require "moonjar.explore.moves".rewind(self, mark)
end

---Records the run from here on, so that reverse_step, reverse_continue, birth and pinned can go back in it.
---@param options? { memory: moonjar.Size? } the most that checkpoints may take; 512m by default
function Vm:record(options)
  local given = fields.check("record", options or {}, { memory = fields.size })
  require "moonjar.explore.history".start(self, given.memory)
end

---Goes back to the last place where `step` would have stopped in this thread.
---@return moonjar.Stop
function Vm:reverse_step()
  return require "moonjar.explore.moves".reverse_step(self)
end

---Goes back to the last moment at which a hook asks to stop, or else to the start of the record. It calls the hooks'
---handlers again, so they must only look.
---@return moonjar.Stop
function Vm:reverse_continue()
  return require "moonjar.explore.moves".reverse_continue(self)
end

---Goes back to an object's allocation.
---@param object moonjar.Handle
---@return moonjar.Stop stop whose frame is the innermost outside the JDK
function Vm:birth(object)
  return require "moonjar.explore.origins".birth(self, object)
end

---Goes back to the store that made an object's present holder keep it.
---@param object moonjar.Handle
---@return moonjar.Stop stop whose frame is the innermost outside the JDK
function Vm:pinned(object)
  return require "moonjar.explore.origins".pinned(self, object)
end

---Runs until so many ticks have been used in all, or to an earlier stop.
---@param ticks integer
---@return moonjar.Stop
function Vm:continue_to(ticks)
  local machine = self:open_machine()
  if not fields.count(ticks) then caller.raise("expected a number of ticks, not %s", caller.show(ticks)) end
  self.goal = ticks
  local _goal <close> = defer(function() self.goal = nil end)
  if self.history then self.history:plan_pause() else machine:pause_at(ticks) end
  return self:resume(function()
    return self.event.event == "pause" and machine:moment() >= ticks and { reason = "interrupt" } or nil
  end)
end

---@type moonjar.VmPart
return { methods = Vm }
