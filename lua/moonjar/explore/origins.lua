-- Going back to where an object was made, and to where it was put in its holder.
local caller = require "moonjar.caller"
local core = require "moonjar.core"
local fields = require "moonjar.fields"
local snapshots = require "moonjar.explore.snapshot"
local Trip = require "moonjar.explore.trip"

local M = {}

local STRIDE = 5000 -- ticks; a birth is first narrowed down to this many, at full speed

---@param vm moonjar.Vm
---@param name string of the move
---@param object any
---@return integer id
local function id_of(vm, name, object)
  fields.check_handle(name, object)
  return vm:open_machine():id_of(object)
end

---The last snapshot from before an object was born, if the record reaches back to it.
---@param trip moonjar.Trip
---@param id integer
---@return moonjar.Era? era
---@return moonjar.Snapshot? snapshot
local function before_birth(trip, id)
  local found_era, found = nil, nil
  for _, era in ipairs(id <= trip.machine:latest_id() and trip.eras or {}) do
    for _, snapshot in ipairs(era) do
      if snapshot.births < id then found_era, found = era, snapshot end
    end
  end
  return found_era, found
end

---@param trip moonjar.Trip
---@param era moonjar.Era
---@param snapshot moonjar.Snapshot
---@param id integer
---@return boolean found false if the object was born between two eras
local function go_to_birth(trip, era, snapshot, id)
  local machine, finish, unborn = trip.machine, trip:end_of(era), snapshot.moment.ticks
  trip:restore(era, snapshot)
  while unborn + STRIDE < finish.ticks do
    trip:hurry_to(unborn + STRIDE)
    if machine:latest_id() >= id then break end
    unborn = unborn + STRIDE
  end
  trip:seek(era, unborn - 1)
  machine:watch("alloc", true)
  trip:run_to(finish, function(_, event) return event.event == "alloc" and machine:id_of(event.object) == id end)
  machine:watch("alloc", false)
  return trip.vm.event.event == "alloc" and machine:id_of(trip.vm.event.object) == id
end

---@param frame? moonjar.Frame
---@return moonjar.Frame? own the innermost outside the JDK
---@return moonjar.Frame? called the JDK's frame that it called
local function own_frame(frame)
  local called
  while frame and frame.jdk do called, frame = frame, frame.caller end
  return frame, called
end

---@param trip moonjar.Trip
---@param reason string
---@return moonjar.Stop
local function arrive(trip, reason)
  local stop = trip:arrive { reason = reason }
  stop.frame = own_frame(stop.frame) or stop.frame
  return stop
end

---@param trip moonjar.Trip
---@return string
local function before_the_record(trip)
  return "before the record begins" .. (trip.history.barrier and ": " .. trip.history.barrier or "")
end

---@param vm moonjar.Vm
---@param object moonjar.Handle
---@return moonjar.Stop
function M.birth(vm, object)
  local id = id_of(vm, "birth", object)
  local trip <close> = Trip.begin(vm)
  local era, snapshot = before_birth(trip, id)
  if not (era and snapshot) then return caller.raise("%s was made %s", tostring(object), before_the_record(trip)) end
  if not go_to_birth(trip, era, snapshot, id) then caller.raise "the object was made by a call from Lua" end
  return arrive(trip, "birth")
end

-- ---- Stores ----

-- How well a store explains a holding, from worst to best.
local NONE, ALIKE, MOVED, HANDED_TO_ALIKE, CERTAIN = 0, 1, 2, 3, 4

---What holds an object now.
---@class moonjar.Holding
---@field link moonjar.Step the last reference on the way to it
---@field holder? integer the id of the object that has that reference
---@field around table<integer, true> the ids of all the objects on the way

---@param vm moonjar.Vm
---@param object moonjar.Handle
---@return moonjar.Holding
local function find_holding(vm, object)
  for _, path in ipairs(vm:why(object)) do
    local link, holding = path[#path], { around = {} }
    if link.kind == "field" or link.kind == "element" or link.kind == "static" then
      for i = 1, #path - 1 do
        holding.holder = path[i].object and vm:open_machine():id_of(path[i].object)
        holding.around[holding.holder or 0] = true
      end
      holding.link = link
      return holding
    end
  end
  return caller.raise("no field or array holds %s, so no store pinned it", tostring(object))
end

---@param machine moonjar.Machine
---@param frame moonjar.Frame
---@param object moonjar.Handle
---@return boolean
local function has_local(machine, frame, object)
  for _, variable in ipairs(frame.variables) do
    if machine:get_local(frame, variable.slot) == object then return true end
  end
  return false
end

---How well a store of the object explains the holding. Collections move what they hold, by stores of their own or by
---copying whole arrays. So the best is one that is made in a call which handed the object to a collection on the way.
---@param machine moonjar.Machine
---@param holding moonjar.Holding
---@param object moonjar.Handle
---@param event moonjar.Event
---@return integer rank
local function rank(machine, holding, object, event)
  local link, _, called = holding.link, own_frame(event.frame)
  local is_same_field = event.field == (link.kind ~= "element" and link.name or nil)
  local is_same_static = link.kind == "static" and event.class == link.holder
  local is_holder = is_same_field and (is_same_static or event.object and machine:id_of(event.object) == holding.holder)
  if not called then return is_holder and CERTAIN or is_same_field and ALIKE or NONE end
  local receiver = called.variables[1] and machine:get_local(called, 0)
  local is_around = is_holder or core.is_handle(receiver) and holding.around[machine:id_of(receiver)]
  if not has_local(machine, called, object) then return is_around and MOVED or NONE end
  return is_around and CERTAIN or is_same_field and HANDED_TO_ALIKE or NONE
end

---@param vm moonjar.Vm
---@param object moonjar.Handle
---@return moonjar.Stop
function M.pinned(vm, object)
  local id, holding = id_of(vm, "pinned", object), find_holding(vm, object)
  local trip <close> = Trip.begin(vm)
  local machine, best = trip.machine, { rank = ALIKE }
  local birth_era, snapshot = before_birth(trip, id)
  for _, era in ipairs(trip.eras) do
    local is_born = false
    if era == birth_era and snapshot then
      is_born = go_to_birth(trip, era, snapshot, id)
    elseif not birth_era or era[1].births >= id then
      trip:restore(era, era[1])
      is_born = true
    end
    machine:revive(trip.handles)
    if is_born and machine:position(object) then
      machine:add_hook("field_write", { value = object })
      machine:add_hook("array_write", { value = object })
      trip:run_to(trip:end_of(era), function(_, event, hook)
        local found = hook and event.new and rank(machine, holding, object, event) or NONE
        if found >= best.rank then best = { rank = found, era = era, moment = snapshots.moment(vm, event) } end
      end)
    end
  end
  if not best.era then
    caller.raise("the store was made by native code, by a call from Lua, or %s", before_the_record(trip))
  end
  trip:go(best.era, best.moment)
  return arrive(trip, "pinned")
end

return M
