-- Keeps a run's first shortage, as `result.oom`.

---@class moonjar.Shortage
---@field area moonjar.Area
---@field message? string the error's; a stack overflow has none
---@field memory moonjar.Memory at that moment

---@class moonjar.Vm
---@field shortage? moonjar.Shortage

---@type moonjar.VmPart
local part = {}

function part.attach(vm)
  local function record(event)
    vm.shortage = { area = event.area, message = event.message, memory = vm:memory() }
    vm:unlisten("oom", record)
  end
  vm:listen("oom", record)
end

function part.report(vm, result)
  result.oom = vm.shortage
end

return part
