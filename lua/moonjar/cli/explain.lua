-- moonjar explain: runs a program as `run` does, and then says where its memory went.
local cli = require "moonjar.cli"
local java = require "moonjar.cli.java"
local Vm = require "moonjar.vm"

local M = {}

local INTERRUPTED = 130

---@param args string[]
---@param command moonjar.Command
---@return integer exit_code the program's, or 1 if it deadlocked
function M.main(args, command)
  local plan, exit_code = java.plan(args, command)
  if not plan then return exit_code or 1 end
  plan.config.ends_at_deadlock = true
  local vm <close>, problem = Vm.open(plan, {})
  if not vm then return java.fail_to_start(problem or "") end
  local has_started = false
  vm:listen("main", function() has_started = true end)
  vm:launch()
  local ok, stop = pcall(vm.resume, vm)
  if not ok then return cli.fail("%s", stop) end
  if not has_started and not vm.shortage then
    java.report_damaged_jars(plan)
    return stop.result and stop.result.exit_code or 1
  end
  print(("\n%s"):format(vm:explain()))
  return stop.result and (stop.result.exit_code or 1) or INTERRUPTED
end

return M
