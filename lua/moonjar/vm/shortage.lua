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

---@type moonjar.VmPart
local part = {}

function part.attach(vm)
  local function record(event)
    if vm.shortage then return end
    vm.shortage = {
      area = event.area, message = event.message, size = event.size, thread = event.thread,
      stack = vm:open_machine():stack(event.thread_id), memory = vm:memory(),
    }
  end
  vm:listen("oom", record)
  vm:listen("uncaught", function(event)
    if event.thread_id == MAIN_THREAD then vm.error = throwable.describe(vm:open_machine(), event.object) end
  end)
end

function part.report(vm, result)
  result.oom, result.error = vm.shortage, vm.error
end

return part
