-- moonjar run: a stand-in for `java`. It drives a bare machine, because every module loaded here delays the start.
local cli = require "moonjar.cli"
local core = require "moonjar.core"
local java = require "moonjar.cli.java"

local M = {}

---A report has to follow a whole vm.
---@param plan moonjar.Plan
---@return integer exit_code
local function run_for_report(plan)
  local vm <close>, problem = require "moonjar.vm".open(plan, {})
  if not vm then return java.fail_to_start(problem or "") end
  local ok, result = pcall(vm.run, vm)
  if not ok then return cli.fail("%s", result) end
  return result.exit_code or cli.fail("the run ended in a %s", result.outcome)
end

---@param args string[]
---@param command moonjar.Command
---@return integer exit_code
function M.main(args, command)
  local plan, exit_code = java.plan(args, command)
  if not plan then return exit_code or 1 end
  if require "moonjar.journal".current then return run_for_report(plan) end
  local machine, problem = core.open(plan.config)
  if not machine then return java.fail_to_start(problem or "") end
  machine:launch(assert(plan.program))
  local booted = false
  repeat
    local kind = machine:resume().event
    booted = booted or kind == "booted"
  until kind == "end"

  local result = machine:result()
  if result.failure then return booted and cli.fail("%s", result.failure) or java.fail_to_start(result.failure) end
  if not result.exit_code then return cli.fail("the run ended in a %s", result.outcome) end
  if result.exit_code == 1 then java.report_damaged_jars(plan) end
  return result.exit_code
end

return M
