-- The record of a run: enough checkpoints to reach any moment of it by restoring one and running forward.
--
-- That only works for as long as nobody interferes. So each change that Lua makes ends an era, and the next begins
-- with a checkpoint of the changed VM. No change needs to be described: that checkpoint stands for it (future.lua).
--
--     era 1  [o---o-----o--o-]   vm:call(...)   era 2  [o----o--o-o ...now
--
-- Checkpoints are thinned so that the gap around each is in proportion to its distance from the present.
local caller = require "moonjar.caller"
local defer = require "moonjar.defer"
local Future = require "moonjar.explore.future"
local snapshots = require "moonjar.explore.snapshot"

local DEFAULT_MEMORY = 512 * 1024 * 1024
local MOST_SNAPSHOTS = 100 -- as each keeps the VM's descriptors open
local LEAST_STRIDE, MOST_STRIDE = 500, 200000 -- ticks between looks at the clock, as a tick may take any time
local LOOK_INTERVAL = 0.002 -- seconds, which the stride follows
local LEAST_INTERVAL, INTERVAL_PER_COST = 0.02, 3 -- seconds between checkpoints, and for each second that one takes
local COST_GROWTH = 1.2

---@class moonjar.Era
---@field [integer] moonjar.Snapshot in order; the first is where it begins
---@field ends? moonjar.Moment unless it is the present one
---@field follows moonjar.Moment where the one before it ended
---@field by_handler boolean whether a handler made the change

---@class moonjar.History
---@field vm moonjar.Vm
---@field machine moonjar.Machine
---@field memory integer the cap
---@field eras moonjar.Era[] oldest first
---@field future moonjar.Future
---@field by_handler boolean whether a handler has changed the VM since the present era began
---@field changes integer the machine's count, as of the present era
---@field stride integer
---@field looked number when it last did, on os.clock
---@field due number when the next checkpoint is, on os.clock
---@field cost number the seconds that one takes
---@field barrier? string why the record does not reach further back
---@field was_refused? boolean whether the last checkpoint was, so that the next can wait until it is due
---@field is_away? boolean while reverse_continue calls handlers
---@field on_pause function
---@field on_collection function
local History = {}
History.__index = History

---Forgets some snapshots of an era, by default all.
---@param era moonjar.Era
---@param from? integer the first to go
---@param to? integer
local function discard(era, from, to)
  for index = to or #era, from or 1, -1 do table.remove(era, index).pages:free() end
end

---@return moonjar.Era? era the present one; none while a change has not had its checkpoint
function History:present()
  local era = self.eras[#self.eras]
  return era and not era.ends and era or nil
end

---@param why string
function History:drop_oldest(why)
  discard(self.eras[1], 1, 1)
  if #self.eras[1] == 0 then table.remove(self.eras, 1) end
  self.barrier = why
end

---The snapshot that would be missed least, if any can go without cutting the record short.
---@return moonjar.Era? era
---@return integer index
---@return integer count of all snapshots
function History:find_spare()
  local now, count, least, spare_era, spare = self.machine:moment(), 0, math.huge, nil, 0
  for _, era in ipairs(self.eras) do
    count = count + #era
    for index = 2, #era do
      local after = (era[index + 1] and era[index + 1].moment or era.ends or { ticks = now }).ticks
      local loss = (after - era[index - 1].moment.ticks) / (math.abs(now - era[index].moment.ticks) + 1)
      if loss < least then least, spare_era, spare = loss, era, index end
    end
  end
  return spare_era, spare, count
end

---@param may_shorten? boolean whether the oldest era may go too
function History:thin(may_shorten)
  while true do
    local era, index, count = self:find_spare()
    local is_too_big = self.machine:checkpoint_bytes() > self.memory
    if count <= 1 or count + #self.future <= MOST_SNAPSHOTS and not is_too_big then return end
    -- A script that keeps changing the VM would otherwise leave no room for the checkpoints near the present.
    if may_shorten and (not era or #self.eras > MOST_SNAPSHOTS // 2) then
      self:drop_oldest "older checkpoints have been dropped to save memory"
    elseif era then
      discard(era, index, index)
    else
      return
    end
  end
end

---Adds a snapshot of this moment to an era.
---@param era moonjar.Era
---@return boolean added
function History:add(era)
  local start, ticks, index = os.clock(), self.machine:moment(), #era
  while index > 0 and era[index].moment.ticks > ticks do index = index - 1 end
  local earlier = self.eras[#self.eras]
  local snapshot, problem = snapshots.take(self.vm, era[index] or earlier and earlier[#earlier])
  -- One that is slow by chance must not leave a long gap, so the estimate rises only by degrees.
  self.cost = math.min(os.clock() - start, self.cost * COST_GROWTH + 0.001)
  self.due = os.clock() + math.max(LEAST_INTERVAL, INTERVAL_PER_COST * self.cost)
  self.was_refused = not snapshot
  if snapshot then table.insert(era, index + 1, snapshot) elseif #era == 0 then self.barrier = problem end
  return snapshot ~= nil
end

---Makes a moment the present, and the later eras the future.
---@param era? moonjar.Era nil is before them all
---@param ticks integer
function History:return_to(era, ticks)
  while #self.eras > 0 and self.eras[#self.eras] ~= era do
    discard(self.eras[#self.eras], 2)
    table.insert(self.future, table.remove(self.eras))
  end
  self.changes, self.by_handler = self.machine:changes(), false
  if not era then return end
  era.ends = nil
  while #era > 1 and era[#era].moment.ticks >= ticks do discard(era, #era) end
end

---Makes a moment the present, and forgets what came after it.
---@param era? moonjar.Era nil forgets everything
---@param ticks integer
function History:cut(era, ticks)
  self:return_to(era, ticks)
  self.future:forget()
end

function History:plan_pause()
  local ticks = math.min(self.machine:moment() + self.stride, self.future:approach())
  self.machine:pause_at(math.min(ticks, self.vm.goal or ticks))
end

---Makes Lua's next changes again, if the run has come to their moment.
---@param is_stop boolean whether the VM stops here
---@return boolean made
function History:redo(is_stop)
  local era = #self.future > 0 and self.vm.errands == 0 and self.eras[#self.eras]
  if not era then return false end
  local now = era.ends or snapshots.moment(self.vm, self.vm.event)
  if not self.future:is_due(now, self.changes ~= self.machine:changes(), is_stop) then return false end
  table.insert(self.eras, self.future:enter())
  era.ends = self.eras[#self.eras].follows
  self:return_to(self.eras[#self.eras], 0)
  if not self:redo(true) then self:plan_pause() end
  return true
end

---Ends the era if Lua has changed the VM, and begins the next as soon as that is over. Called before Java runs.
function History:catch_up()
  if self.is_away then caller.raise "a handler that reverse_continue calls again must only look" end
  local era, changes = self:present(), self.machine:changes()
  if era and changes == self.changes then return end
  if era then era.ends = snapshots.moment(self.vm, self.vm.event) end
  if self.vm.errands > 0 or self.was_refused and #self.eras == 0 and os.clock() < self.due then return end
  self.future:forget()
  if #self.eras == 0 then self.machine:identify_objects() end
  era = { follows = (self.eras[#self.eras] or {}).ends, by_handler = self.by_handler }
  self.changes, self.by_handler = changes, false
  if self:add(era) then table.insert(self.eras, era) else self:cut(nil, 0) end
  self:thin(true)
end

---Drops the snapshots from before something that cannot be undone.
function History:drop_unreachable()
  while self.eras[1] do
    local reachable, why = self.machine:can_restore(self.eras[1][1].pages)
    if reachable then return end
    self:drop_oldest(why --[[@as string]])
  end
end

---Gives back the checkpoints.
function History:close()
  self:cut(nil, 0)
end

---Stops recording. A branch has no need to spend time on `close`.
function History:stop()
  self.vm.history, self.vm.dispatch, self.vm.resume = nil, nil, nil
  self.vm:unlisten("pause", self.on_pause)
  self.vm:unlisten("gc_end", self.on_collection)
  self.future:unhook()
  self.machine:pause_at(nil)
end

---@param vm moonjar.Vm
---@param memory? integer
function History.start(vm, memory)
  if vm.history then
    vm.history.memory = memory or vm.history.memory
    return
  end
  local machine = vm:open_machine()
  if not vm.plan.config.fixed_world then caller.raise "a run on the real clock cannot be recorded" end
  local self = setmetatable({
    vm = vm, machine = machine, memory = memory or DEFAULT_MEMORY, eras = {}, due = 0, cost = 0,
    future = Future.new(vm), by_handler = false, stride = LEAST_STRIDE, looked = 0,
  }, History)
  function self.on_pause()
    local era, now = self:present(), os.clock()
    local stride = now - self.looked < LOOK_INTERVAL and self.stride * 2 or self.stride // 2
    self.stride, self.looked = math.max(LEAST_STRIDE, math.min(stride, MOST_STRIDE)), now
    if era and now >= self.due then
      self:drop_unreachable()
      if self:present() then self:add(era) end
      self:thin(true)
    end
    self:plan_pause()
  end
  function self.on_collection(event)
    if event.kind ~= "full" then return end
    self.stride = LEAST_STRIDE
    self:plan_pause()
  end

  -- If memory runs out on the way, the VM must not be left half recorded.
  local has_started = false
  local _undo <close> = defer(function()
    if not has_started then self:stop() end
  end)

  -- Only a VM that is recorded pays for this.
  local dispatch, resume = vm.dispatch, vm.resume
  function vm.dispatch()
    self:catch_up()
    local event, stop = dispatch(vm)
    if vm.errands > 0 or not vm.machine then return event, stop end
    self.by_handler = self.changes ~= machine:changes()
    if self:redo(stop ~= nil) and event.frame then event.frame = machine:top(event.thread_id) end
    return event, stop
  end
  function vm.resume(_, pending)
    self:drop_unreachable()
    if vm.errands == 0 then self:catch_up() end
    self:redo(true)
    return resume(vm, pending)
  end
  vm.history = self
  vm:listen("pause", self.on_pause)
  vm:listen("gc_end", self.on_collection)
  self:catch_up()
  self:plan_pause()
  has_started = true
end

return History
