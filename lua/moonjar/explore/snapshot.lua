-- A checkpoint of the machine, together with what the `vm` around it knew then.
local caller = require "moonjar.caller"
local Rerun = require "moonjar.explore.rerun"
local tablex = require "pl.tablex"

local M = {}

---A place in a run that is the same each time that it is run. Between two ticks there is no call and no backward
---branch, so a thread is at each position at most once.
---@class moonjar.Moment
---@field ticks integer
---@field position integer of the thread; see mj_thread_position
---@field kind string of the event
---@field thread_id? integer

---@class moonjar.Snapshot
---@field pages moonjar.Checkpoint
---@field moment moonjar.Moment
---@field births integer the id of the latest object
---@field fields table<string, any> of the vm
---@field streams moonjar.StreamsMark

local FIELDS = { "event", "stop", "program", "booted", "input_ended", "shortage", "verdict", "error" }

-- These come just before an instruction, and stand for the same moment. An interrupt comes where a pause can.
local SAME_AS = { breakpoint = "instruction", step = "instruction", enter = "instruction", interrupt = "pause" }

---@param vm moonjar.Vm
---@param event? moonjar.Event the one that it is stopped at
---@return moonjar.Moment
function M.moment(vm, event)
  local kind, thread_id = event and event.event or "pause", event and event.thread_id
  local ticks, position = vm:open_machine():moment(thread_id)
  return { ticks = ticks, position = position, kind = SAME_AS[kind] or kind, thread_id = thread_id }
end

---@param a moonjar.Moment
---@param b moonjar.Moment
---@return boolean
function M.same_moment(a, b)
  return a.ticks == b.ticks and a.kind == b.kind and (a.position == b.position or a.kind == "pause")
end

---@param callbacks? moonjar.Callbacks
---@return moonjar.Callbacks
local function copy_callbacks(callbacks)
  local old = callbacks or { classes = {}, functions = {}, count = 0, swept = 0 }
  return tablex.union(old, { classes = tablex.copy(old.classes), functions = tablex.copy(old.functions) })
end

---@param vm moonjar.Vm
---@param similar? moonjar.Snapshot with which it shares pages
---@return moonjar.Snapshot?
---@return string? err
function M.take(vm, similar)
  local machine = vm:open_machine()
  if vm.errands > 0 then return nil, "a call from Lua into Java is under way" end
  local pages, problem = machine:checkpoint(similar and similar.pages)
  if not pages then return nil, problem end
  local fields = { callbacks = vm.callbacks and copy_callbacks(vm.callbacks) }
  for _, name in ipairs(FIELDS) do fields[name] = vm[name] end
  return {
    pages = pages, moment = M.moment(vm, vm.event), births = machine:latest_id(), fields = fields,
    streams = Rerun.of(vm):mark(),
  }
end

---Afterwards the machine has no hooks and watches nothing, until `rearm`.
---@param vm moonjar.Vm
---@param snapshot moonjar.Snapshot
---@param keeps_step? boolean
function M.restore(vm, snapshot, keeps_step)
  if not keeps_step then vm:open_machine():step "none" end
  for number, hook in pairs(vm.hooks) do
    if hook.place and vm:open_machine():is_bound(number) then hook.was_bound = true end
  end
  local restored, problem = vm:open_machine():restore(snapshot.pages)
  if not restored then caller.raise("cannot go back: %s", problem) end
  for _, name in ipairs(FIELDS) do vm[name] = snapshot.fields[name] end
  vm.callbacks = vm.callbacks and copy_callbacks(snapshot.fields.callbacks)
  vm:forget_classes()
  vm.rerun:return_to(snapshot.streams)
end

---The key of a hook's filter whose object does not exist at this moment, if there is one.
---@param hook moonjar.Hook
---@return string?
function M.missing_object(hook)
  for _, key in ipairs { "object", "value" } do
    if hook.filter[key] and not hook.vm:open_machine():position(hook.filter[key]) then return key end
  end
end

---Gives a restored machine the hooks and listeners that the vm has now.
---@param vm moonjar.Vm
function M.rearm(vm)
  local machine, hooks = vm:open_machine(), {}
  machine:remove_hooks()
  for _, hook in tablex.sort(vm.hooks) do
    if not M.missing_object(hook) then hook.number = machine:add_hook(hook.event, hook.filter) end
    hooks[hook.number] = hook
  end
  vm.hooks = hooks
  for kind, listeners in pairs(vm.listeners) do machine:watch(kind, #listeners > 0) end
end

return M
