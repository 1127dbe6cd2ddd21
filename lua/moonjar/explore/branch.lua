-- A VM's copy in a job (jobs.lua).
local caller = require "moonjar.caller"
local jobs = require "moonjar.explore.jobs"

local M = {}

---Raises an error that names what cannot be copied.
---@param vm moonjar.Vm
function M.check(vm)
  vm:open_machine()
  if not vm.event then vm:boot() end
  local can, problem = vm:open_machine():can_fork()
  if not can then caller.raise("cannot branch: %s", problem) end
end

---Called first in the job. What the copy prints is not the real run's, and no one will go back in it.
---@param vm moonjar.Vm
function M.enter(vm)
  vm:capture_streams()
  if vm.history then vm.history:stop() end
end

---@param vm moonjar.Vm
---@param fn any
---@return any ...
function M.run(vm, fn)
  if type(fn) ~= "function" then caller.raise("expected a function to run in the branch, not %s", caller.show(fn)) end
  M.check(vm)
  local pool <close> = jobs.pool { jobs = 1, strict = true }
  pool:start(true, function()
    M.enter(vm)
    return fn(vm)
  end)
  return jobs.values(select(2, pool:wait()), "the branch")
end

return M
