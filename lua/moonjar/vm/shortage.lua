-- Keeps a run's first shortage, as `result.oom`, and what main died of, as `result.error`.
local throwable = require "moonjar.vm.throwable"

local MAIN_THREAD = 1

---@class moonjar.Shortage
---@field area moonjar.Area
---@field message? string the error's; a stack overflow has none
---@field size? integer the bytes that were asked for
---@field stack moonjar.StackEntry[] all of it, innermost first
---@field thread? string its name
---@field memory moonjar.Memory at that moment

---@class moonjar.Vm
---@field shortage? moonjar.Shortage
---@field error? moonjar.Error

---Calling an exception's own getMessage would change the run. The handler that prints the exception is about to call
---it, so this overhears the answer.
---@param vm moonjar.Vm
---@param overrides moonjar.Override[]
local function overhear(vm, overrides)
  local hook = vm:on("exit", { method = "getMessage" }, function(exit)
    for _, each in ipairs(overrides) do
      if exit.value and exit.frame.locals[0] == each.object then each.described.message = exit.value end
    end
  end)
  local function finish(event)
    if event.thread_id ~= MAIN_THREAD then return end
    hook:remove()
    vm:unlisten("thread_end", finish)
  end
  vm:listen("thread_end", finish)
end

---@type table<moonjar.Shortage, moonjar.Event>
local raised_at = setmetatable({}, { __mode = "k" })

---@class moonjar.ShortagePart : moonjar.VmPart
local part = {}

---Forgets the first shortage and its verdict, if the VM stands at it and will try the request again. Should that fail,
---there will be another.
---@param vm moonjar.Vm in which a limit has just been raised
function part.withdraw(vm)
  local event = vm.shortage and raised_at[vm.shortage]
  if event and event == vm.event and event.can_retry then vm.shortage, vm.verdict = nil, nil end
end

function part.attach(vm)
  local function record(event)
    if vm.shortage then return end
    vm.shortage = {
      area = event.area, message = event.message, size = event.size, thread = event.thread,
      stack = vm:open_machine():stack(event.thread_id), memory = vm:memory(),
    }
    raised_at[vm.shortage] = event
  end
  vm:listen("oom", record)
  vm:listen("uncaught", function(event)
    if event.thread_id ~= MAIN_THREAD then return end
    local described, overrides = throwable.describe(vm, event.object)
    vm.error = described
    if #overrides > 0 then overhear(vm, overrides) end
  end)
end

function part.report(vm, result)
  result.oom, result.error = vm.shortage, vm.error
end

return part
