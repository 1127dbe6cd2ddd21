-- One trip into a recorded run (history.lua). It restores checkpoints and runs forward as often as it needs, unheard by
-- the script. If it is closed without having arrived anywhere, the VM returns to where it was.
local caller = require "moonjar.caller"
local defer = require "moonjar.defer"
local snapshots = require "moonjar.explore.snapshot"

local MAIN_THREAD = 1
local STRIDE = 400000 -- ticks between looks at the clock
local NEARING = 8 -- each pause is this many times nearer to a target, since checkpoints there make later visits quick
local LEAST_GAIN = 0.005 -- the seconds of running that a checkpoint must save

---@class moonjar.Trip
---@field vm moonjar.Vm
---@field machine moonjar.Machine
---@field history moonjar.History
---@field eras moonjar.Era[]
---@field origin moonjar.Moment
---@field known table the vm's fields at the origin
---@field handles table<integer, moonjar.Handle> the script's, by their objects' ids
---@field since number when it last restored or took a checkpoint, on os.clock
---@field era? moonjar.Era that the VM is in; nil until it has left, and once it has arrived
local Trip = {}
Trip.__index = Trip

---@param vm moonjar.Vm
---@return moonjar.Trip
function Trip.begin(vm)
  local machine, history = vm:open_machine(), vm.history
  if not history then return caller.raise "this run is not recorded: call vm:record() first" end
  if vm.errands > 0 then caller.raise "cannot go back while a call from Lua into Java is under way" end
  history:catch_up()
  history:drop_unreachable()
  if not history:present() then caller.raise("cannot go back: %s", history.barrier) end
  return setmetatable({
    vm = vm, machine = machine, history = history, eras = history.eras, origin = snapshots.moment(vm, vm.event),
    known = { shortage = vm.shortage, verdict = vm.verdict, error = vm.error, stop = vm.stop, event = vm.event },
    handles = machine:handles_by_id(), since = 0,
  }, Trip)
end

---@param era moonjar.Era
---@return moonjar.Moment
function Trip:end_of(era)
  return era.ends or self.origin
end

---@param era moonjar.Era
---@param snapshot moonjar.Snapshot
function Trip:restore(era, snapshot)
  snapshots.restore(self.vm, snapshot)
  self.era, self.since = era, os.clock()
  self.machine:await(self.handles)
  self.machine:watch("oom", not self.vm.shortage)
  self.machine:watch("uncaught", true)
end

---Runs to the next event, and keeps the vm's fields in step with the run.
---@return moonjar.Event
---@return integer? first_hook
---@return integer[]? other_hooks
function Trip:next_event()
  local vm = self.vm
  local event, first_hook, other_hooks = self.machine:resume()
  local kind = event.event
  vm.event = event
  if kind == "output" then
    vm:write_output(event)
  elseif kind == "input" then
    vm.rerun:feed_again()
  elseif kind == "oom" then
    vm.shortage, vm.verdict = self.known.shortage, self.known.verdict
  elseif kind == "uncaught" and event.thread_id == MAIN_THREAD then
    vm.error = self.known.error
  elseif kind == "booted" then
    vm.booted = true
  elseif kind == "interrupt" then
    caller.raise "interrupted"
  end
  return event, first_hook, other_hooks
end

---Runs at full speed to the pause at some ticks, and leaves checkpoints on the way.
---@param ticks integer before the era's end
function Trip:hurry_to(ticks)
  local now = self.machine:moment()
  while now < ticks do
    self.machine:pause_at(math.min(now + STRIDE, ticks - (ticks - now) // NEARING // NEARING * NEARING))
    repeat
      local kind = self:next_event().event
      if kind == "end" then caller.raise "the run did not repeat itself, so it cannot go back" end
    until kind == "pause"
    now = self.machine:moment()
    local is_near = ticks - now <= STRIDE and os.clock() - self.since > math.max(LEAST_GAIN, self.history.cost)
    if is_near or ticks - now > 8 * STRIDE and os.clock() >= self.history.due then
      self.history:add(self.era)
      self.history:thin()
      self.since = os.clock()
    end
  end
end

---The latest snapshot of an era that has used at most some ticks, or else its first.
---@param era moonjar.Era
---@param ticks integer
---@return moonjar.Snapshot
function Trip.latest(era, ticks)
  local index = #era
  while index > 1 and era[index].moment.ticks > ticks do index = index - 1 end
  return era[index]
end

---Goes to the pause at some ticks, or to the era's start if that is later.
---@param era moonjar.Era
---@param ticks integer
function Trip:seek(era, ticks)
  self:restore(era, Trip.latest(era, ticks))
  self:hurry_to(ticks)
end

---Runs up to a moment, and shows `visit` each event before it.
---@param goal moonjar.Moment
---@param visit? fun(moment: moonjar.Moment, event: moonjar.Event, first_hook?: integer, other_hooks?: integer[]): any
---@return boolean reached false if `visit` returned true first, or if the moment never came
function Trip:run_to(goal, visit)
  local machine, hook = self.machine, nil
  if snapshots.same_moment(snapshots.moment(self.vm, self.vm.event), goal) then return true end
  local _hook <close> = defer(function() if hook then machine:remove_hook(hook) end end)
  local function close_in()
    hook = machine:add_hook(goal.kind, {})
    machine:pause_at(goal.kind == "pause" and goal.ticks or goal.ticks + 1)
  end
  if machine:moment() >= goal.ticks - 1 then close_in() else machine:pause_at(goal.ticks - 1) end
  while true do
    local event, first_hook, other_hooks = self:next_event()
    local moment = snapshots.moment(self.vm, event)
    if snapshots.same_moment(moment, goal) then return true end
    if moment.ticks > goal.ticks or moment.kind == "end" or self.vm.rerun.is_asking and moment.ticks == goal.ticks then
      return false
    end
    if moment.kind == "pause" then
      close_in()
    elseif visit and visit(moment, event, first_hook, other_hooks) then
      return false
    end
  end
end

---@param era moonjar.Era
---@param moment moonjar.Moment
function Trip:go(era, moment)
  self:seek(era, moment.ticks - 1)
  if self:run_to(moment) or moment.kind == "pause" then return end
  self:go(era, { ticks = moment.ticks, kind = "pause", position = 0 })
end

---Makes where the VM is the present, and lets the script hear of events again.
---@param stop moonjar.Stop
---@return moonjar.Stop
function Trip:arrive(stop)
  local vm, era = self.vm, self.era
  self.era = nil
  self.machine:revive(self.handles)
  self.machine:await(nil)
  self.history:return_to(era, self.machine:moment())
  snapshots.rearm(vm)
  self.history:plan_pause()
  return vm:stop_here(stop)
end

---Arrives at the oldest moment that is recorded.
---@return moonjar.Stop
function Trip:arrive_at_start()
  self:restore(self.eras[1], self.eras[1][1])
  return self:arrive { reason = "start", message = self.history.barrier }
end

function Trip:__close()
  if not self.era or not self.vm.machine then return end
  self:go(self.eras[#self.eras], self.origin)
  local stop = self.known.stop or {}
  self.vm.event = self.known.event
  self:arrive { reason = stop.reason, hook = stop.hook, result = stop.result }
end

return Trip
