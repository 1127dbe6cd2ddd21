-- The changes that Lua made later in a recorded run than where it has gone back to.
--
-- Each began an era (history.lua), whose first checkpoint holds its outcome. So when the run comes to the moment of a
-- change, restoring that checkpoint makes the change again, with no Lua to run twice.
local snapshots = require "moonjar.explore.snapshot"

-- Other events may follow these before the same instruction.
local EARLY = { enter = true, breakpoint = true }

---@class moonjar.Future
---@field [integer] moonjar.Era the furthest first
---@field vm moonjar.Vm
---@field hook? integer that raises an event at the next change's moment
local Future = {}
Future.__index = Future

---@param vm moonjar.Vm
---@return moonjar.Future
function Future.new(vm)
  return setmetatable({ vm = vm }, Future)
end

function Future:unhook()
  if self.hook then self.vm:open_machine():remove_hook(self.hook) end
  self.hook = nil
end

function Future:forget()
  self:unhook()
  while #self > 0 do table.remove(self)[1].pages:free() end
end

---Watches for the next change's moment once that is near.
---@return integer ticks by which the run must pause
function Future:approach()
  self:unhook()
  local machine, goal = self.vm:open_machine(), #self > 0 and self[#self].follows
  -- A call from Lua is itself a change, so the future is as good as forgotten.
  if not goal or self.vm.errands > 0 then return math.maxinteger end
  if machine:moment() < goal.ticks - 1 then return goal.ticks - 1 end
  self.hook = machine:add_hook(goal.kind, {})
  return goal.kind == "pause" and goal.ticks or goal.ticks + 1
end

---Whether the next change is to be made again now.
---@param now moonjar.Moment
---@param is_changed boolean by a handler, at this event
---@param is_stop boolean whether the VM stops at it
---@return boolean
function Future:is_due(now, is_changed, is_stop)
  local era = self[#self]
  local is_there = snapshots.same_moment(now, era.follows)
  if is_changed then return is_there and era.by_handler end
  if now.kind == "end" or now.ticks > era.follows.ticks then return true end
  return is_there and (is_stop or not (self.vm.event and EARLY[self.vm.event.event]))
end

---@return moonjar.Era era that the VM is now at the start of
function Future:enter()
  local vm, machine = self.vm, self.vm:open_machine()
  local handles = machine:handles_by_id()
  snapshots.restore(vm, self[#self][1], true)
  machine:revive(handles)
  snapshots.rearm(vm)
  return table.remove(self)
end

return Future
