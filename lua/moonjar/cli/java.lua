-- What the commands that take JAVA-ARGS share: reading them, and answering a mistake as `java` does.
local cli = require "moonjar.cli"
local jdks = require "moonjar.jdk"
local launcher = require "moonjar.launcher"
local plans = require "moonjar.launcher.plan"
local refusals = require "moonjar.launcher.refusal"

local M = {}

---@param refusal moonjar.Refusal
---@return integer exit_code
local function refuse(refusal)
  io[refusal.stream]:write(refusal.text)
  return 1
end

---Says why a VM did not open or boot.
---@param message string
---@return integer exit_code
function M.fail_to_start(message)
  return refuse(refusals.initialization(message))
end

---@param program moonjar.Program
---@return moonjar.Refusal?
local function check_jar(program)
  if program.mode ~= "jar" then return nil end
  local sound = require "moonjar.jar".find_start(program.name)
  if sound then return nil end
  return refusals.launch((sound == nil and "Unable to access" or "Invalid or corrupt") .. " jarfile " .. program.name)
end

-- With the default proportions, this is the largest heap that fits a VM's range of addresses.
local LARGEST_HEAP = 19 << 30

---A server's command line often asks for far more heap than the run will use, so it is scaled down and not refused.
---@param launch moonjar.Launch
local function cap_heap(launch)
  local options = launch.options
  local asked = options.MaxHeapSize or options.InitialHeapSize or 0
  if asked <= LARGEST_HEAP then return end
  for _, name in ipairs { "MaxHeapSize", "InitialHeapSize" } do
    options[name] = options[name] and math.min(options[name], LARGEST_HEAP)
  end
  for _, name in ipairs { "NewSize", "MaxNewSize" } do
    options[name] = options[name] and math.min(options[name], LARGEST_HEAP // 3)
  end
  launch:notice(("moonjar: running with the largest heap that it has, %dg, and not %dm"):format(LARGEST_HEAP >> 30,
    asked >> 20))
end

---With no program to run, `java` still starts a VM, which may refuse its options or print them.
---@param launch moonjar.Launch
---@param jdk moonjar.Jdk
---@return integer? exit_code if that is the end
local function start_idle_vm(launch, jdk)
  local plan, problem = plans.real(launch, jdk)
  if not plan then return cli.fail("%s", problem) end
  local machine <close>, failure = require "moonjar.core".open(plan.config)
  if not machine then return M.fail_to_start(failure or "") end
  repeat
    local kind = machine:resume().event
  until kind == "booted" or kind == "end"
  local result = machine:result()
  return result.failure and M.fail_to_start(result.failure) or result.exit_code
end

---Reads JAVA-ARGS. If there is nothing to run, it has said why.
---@param args string[]
---@param command moonjar.Command
---@return moonjar.Launch?
---@return integer? exit_code
---@return moonjar.Jdk?
function M.read(args, command)
  local launch, refusal = launcher.parse(args, { environment = true })
  if not refusal then cap_heap(launch) end
  for _, notice in ipairs(launch.notices) do io.stderr:write(notice, "\n") end
  if refusal then return nil, refuse(refusal) end
  local jdk, no_jdk = jdks.find()
  if not jdk then return nil, cli.fail("%s", no_jdk) end
  local exit_code = not launch.program and (next(launch.options) or next(launch.log)) and start_idle_vm(launch, jdk)
  if exit_code then return nil, exit_code end
  if launch.show then require "moonjar.cli.about".show(launch.show, jdk, command) end
  if launch.finished then return nil, 0 end
  if not launch.program then
    io.stderr:write(require "moonjar.cli.about".usage(command))
    return nil, 1
  end
  local bad_jar = check_jar(launch.program)
  if bad_jar then return nil, refuse(bad_jar) end
  return launch, nil, jdk
end

---Plans a run on the real machine. If there is nothing to run, it has said why.
---@param args string[]
---@param command moonjar.Command
---@return moonjar.Plan?
---@return integer? exit_code
function M.plan(args, command)
  local launch, exit_code, jdk = M.read(args, command)
  if not launch or not jdk then return nil, exit_code end
  local plan, problem = plans.real(launch, jdk)
  if not plan then return nil, cli.fail("%s", problem) end
  return plan
end

---After a run that failed, names the damaged jars on its class path. Java passes over them in silence, and then
---reports only a missing class.
---@param plan moonjar.Plan
function M.report_damaged_jars(plan)
  local jar, lfs = require "moonjar.jar", require "lfs"
  for _, path in ipairs(plan.classpath) do
    if lfs.attributes(path, "mode") == "file" then
      local problem = jar.read(path).problem
      if problem then cli.fail("%s", problem) end
    end
  end
end

return M
