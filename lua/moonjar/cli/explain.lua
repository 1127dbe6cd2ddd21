-- moonjar explain: runs a program as `run` does, and then says where its memory went.
local cli = require "moonjar.cli"
local java = require "moonjar.cli.java"
local List = require "pl.List"
local Vm = require "moonjar.vm"

local M = {}

local INTERRUPTED = 130

-- A shortage often kills the thread that would have shut a pool down. The verdict is settled by then, so a program
-- that only waits is given up on: at once if `main` is over, and otherwise after this many quiet seconds.
local PATIENCE, SECOND, QUIET_TICKS = 10, 1000000000, 100000

---@param vm moonjar.Vm
---@return fun(): table? stop once the program has done next to nothing for long enough since its first shortage
local function stop_when_stranded(vm)
  local machine, quiet_seconds, is_main_over, ticks = vm:open_machine(), 0, false, nil
  local function look_later()
    ticks = machine:result().ticks
    machine:set_alarm(SECOND)
  end
  vm:listen("oom", function() if not ticks then look_later() end end)
  vm:listen("alarm", function()
    quiet_seconds = machine:result().ticks - ticks < QUIET_TICKS and quiet_seconds + 1 or 0
    is_main_over = #List(vm:threads()):filter(function(thread) return thread.name == "main" end) == 0
    look_later()
  end)
  return function()
    if quiet_seconds >= (is_main_over and 1 or PATIENCE) then return { reason = "idle" } end
  end
end

---@param args string[]
---@param command moonjar.Command
---@return integer exit_code the program's, or 1 if it deadlocked or was stranded
function M.main(args, command)
  local plan, exit_code = java.plan(args, command)
  if not plan then return exit_code or 1 end
  plan.config.ends_at_deadlock = true
  local vm <close>, problem = Vm.open(plan, {})
  if not vm then return java.fail_to_start(problem or "") end
  local has_started = false
  vm:listen("main", function() has_started = true end)
  vm:launch()
  local ok, stop = pcall(vm.resume, vm, stop_when_stranded(vm))
  if not ok then return cli.fail("%s", stop) end
  if not has_started and not vm.shortage then
    java.report_damaged_jars(plan)
    return stop.result and stop.result.exit_code or 1
  end
  if stop.reason == "idle" then cli.fail "the program only waits since it ran short, so it is ended here" end
  print(("\n%s"):format(vm:explain()))
  return stop.reason == "interrupt" and INTERRUPTED or stop.result and stop.result.exit_code or 1
end

return M
