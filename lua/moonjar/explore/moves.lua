-- Marks, and stepping and continuing backwards.
local caller = require "moonjar.caller"
local defer = require "moonjar.defer"
local snapshots = require "moonjar.explore.snapshot"
local tablex = require "pl.tablex"
local Trip = require "moonjar.explore.trip"

local M = {}

local MAIN_THREAD = 1
local FIRST_WINDOW, WINDOW_GROWTH = 64, 16 -- the ticks in which reverse_step looks for a line

-- ---- Marks ----

---What vm:checkpoint returns. It gives its memory back when it is closed or collected.
---@class moonjar.Mark
---@field ticks integer
---@field private vm moonjar.Vm
---@field private snapshot? moonjar.Snapshot
---@field private era? moonjar.Era
local Mark = { __name = "moonjar.Mark" }

function Mark:__tostring()
  return ("<mark at tick %d>"):format(self.ticks)
end

function Mark:__close()
  if self.snapshot then self.snapshot.pages:free() end
  self.snapshot = nil
end

-- Each VM's latest, with which the next shares pages.
local latest = setmetatable({}, { __mode = "kv" })

---@param vm moonjar.Vm
---@return moonjar.Mark
function M.checkpoint(vm)
  local history = vm.history
  if history then history:catch_up() end
  local era = history and history:present()
  local snapshot, problem = snapshots.take(vm, era and era[#era] or latest[vm])
  if not snapshot then return caller.raise("cannot take a checkpoint: %s", problem) end
  latest[vm] = snapshot
  return setmetatable({ vm = vm, snapshot = snapshot, era = era, ticks = snapshot.moment.ticks }, Mark)
end

---@param vm moonjar.Vm
---@param mark any
---@return moonjar.Stop
function M.rewind(vm, mark)
  local machine, history = vm:open_machine(), vm.history
  if getmetatable(mark) ~= Mark then caller.raise("expected a mark from vm:checkpoint, not %s", caller.show(mark)) end
  if mark.vm ~= vm then caller.raise "the mark belongs to another VM" end
  if not mark.snapshot then caller.raise "the mark has been closed" end
  if vm.errands > 0 then caller.raise "cannot go back while a call from Lua into Java is under way" end
  if history then history:catch_up() end

  -- Only on the way that led to the present does an id mean the same object.
  local era = history and tablex.find(history.eras, mark.era) and mark.era[1].moment.ticks <= mark.ticks and mark.era
  local handles = era and mark.ticks <= (era.ends or { ticks = machine:moment() }).ticks and machine:handles_by_id()
  snapshots.restore(vm, mark.snapshot)
  if handles then machine:revive(handles) end
  snapshots.rearm(vm)
  if history then
    history:cut(era or nil, mark.ticks)
    history:plan_pause()
  end
  return vm:stop_here { reason = "rewind" }
end

-- ---- Stepping ----

---Steps a thread from where the trip is to the end of its era.
---@param trip moonjar.Trip
---@param thread_id integer
---@return moonjar.Moment? last of the stops
---@return integer count
local function step_through(trip, thread_id)
  local machine, last, count = trip.machine, nil, 0
  local function step() return pcall(machine.step, machine, "into", thread_id, false) end
  machine:watch("thread_start", true)
  local is_stepping = step()
  trip:run_to(trip:end_of(trip.era), function(moment, event)
    if event.event == "step" then last, count = moment, count + 1 end
    if event.event == "step" or not is_stepping then is_stepping = step() end
  end)
  return last, count
end

---The last stop of a thread in an era. A window that begins in the middle of a line may make its first stop a false
---one, so it grows until it has two.
---@param trip moonjar.Trip
---@param era moonjar.Era
---@param thread_id integer
---@return moonjar.Moment?
local function find_last_step(trip, era, thread_id)
  local start, finish, window = era[1].moment, trip:end_of(era), FIRST_WINDOW
  while not snapshots.same_moment(start, finish) do
    trip:seek(era, finish.ticks - window)
    local last, count = step_through(trip, thread_id)
    if count >= 2 then return last end
    if finish.ticks - window < start.ticks then
      return last or start.kind == "instruction" and start.thread_id == thread_id and start or nil
    end
    window = window * WINDOW_GROWTH
  end
end

---@param vm moonjar.Vm
---@return moonjar.Stop
function M.reverse_step(vm)
  local trip <close> = Trip.begin(vm)
  local thread_id = trip.origin.kind ~= "end" and trip.origin.thread_id or MAIN_THREAD
  for index = #trip.eras, 1, -1 do
    local moment = find_last_step(trip, trip.eras[index], thread_id)
    if moment then
      trip:go(trip.eras[index], moment)
      return trip:arrive { reason = "step" }
    end
  end
  return trip:arrive_at_start()
end

-- ---- Continuing ----

---Gives the machine the vm's hooks. One whose object has not been born yet gets a test in place of that filter.
---@param trip moonjar.Trip
---@return table<integer, { hook: moonjar.Hook, passes: fun(event: moonjar.Event): boolean }> by their new numbers
local function add_hooks(trip)
  local machine, added, ids = trip.machine, {}, {}
  for id, handle in pairs(trip.handles) do ids[handle] = id end
  machine:revive(trip.handles)
  for _, hook in tablex.sort(trip.vm.hooks) do
    local missing, filter = snapshots.missing_object(hook), tablex.copy(hook.filter)
    local function passes(event)
      if not missing then return true end
      local object = event[missing == "value" and "new" or "object"]
      return type(object) == "userdata" and machine:id_of(object) == ids[hook.filter[missing]]
    end
    if missing then filter[missing] = nil end
    added[machine:add_hook(hook.event, filter)] = { hook = hook, passes = passes }
  end
  return added
end

---The last stop that a hook asks for between a snapshot and a moment.
---@param trip moonjar.Trip
---@param era moonjar.Era
---@param snapshot moonjar.Snapshot
---@param finish moonjar.Moment
---@return moonjar.Moment? moment
---@return moonjar.Stop? stop
local function find_last_stop(trip, era, snapshot, finish)
  local vm, changes, last, stop = trip.vm, trip.machine:changes(), nil, nil
  local before = snapshot.fields.stop
  if before and before.hook and before.event == snapshot.fields.event and vm.hooks[before.hook.number] then
    last, stop = snapshot.moment, { reason = before.reason, hook = before.hook }
  end
  trip:restore(era, snapshot)
  local added = add_hooks(trip)
  trip.history.is_away = true
  local _away <close> = defer(function() trip.history.is_away = false end)
  trip:run_to(finish, function(moment, event, first_hook, other_hooks)
    for _, number in ipairs { first_hook, table.unpack(other_hooks or {}) } do
      local wanted = added[number] and added[number].passes(event) and vm:run_hook(added[number].hook.number, event)
      if trip.machine:changes() ~= changes then caller.raise "a handler changes the VM, so it cannot run again" end
      if wanted then last, stop = moment, wanted end
    end
  end)
  return last, stop
end

---@param vm moonjar.Vm
---@return moonjar.Stop
function M.reverse_continue(vm)
  local trip <close> = Trip.begin(vm)
  for index = next(vm.hooks) and #trip.eras or 0, 1, -1 do
    local era = trip.eras[index]
    local finish = trip:end_of(era)
    while not snapshots.same_moment(era[1].moment, finish) do
      local snapshot = Trip.latest(era, finish.ticks - 1)
      local moment, stop = find_last_stop(trip, era, snapshot, finish)
      if moment and stop then
        trip:go(era, moment)
        return trip:arrive(stop)
      end
      finish = snapshot.moment
    end
  end
  return trip:arrive_at_start()
end

return M
