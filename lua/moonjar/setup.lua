-- From the options of a script to the plan of a VM in a fixed world. Each mistake raises an error at the script's line.
local caller = require "moonjar.caller"
local jdks = require "moonjar.jdk"
local launcher = require "moonjar.launcher"
local List = require "pl.List"
local path = require "pl.path"
local plans = require "moonjar.launcher.plan"
local World = require "moonjar.world"

local M = {}

local LEAST_RAM = 4 << 30

---Set in a trial, whose flags have had their notices already.
M.is_quiet = false

local SIZE_FLAGS = {
  { "heap", "-Xms" }, { "heap", "-Xmx" }, { "young", "-Xmn" }, { "stack", "-Xss" },
  { "metaspace", "-XX:MaxMetaspaceSize=" }, { "direct", "-XX:MaxDirectMemorySize=" }, { "ram", "-XX:MaxRAM=" },
}

---@generic T
---@param value T?
---@param problem? string
---@return T
local function need(value, problem)
  return value or caller.raise("%s", problem)
end

---@param options moonjar.Options
---@param folder string
---@return moonjar.Launch
local function read_flags(options, folder)
  local words = List()
  for _, flag in ipairs(SIZE_FLAGS) do
    if options[flag[1]] then words:append(flag[2] .. options[flag[1]]) end
  end
  local launch, refusal = launcher.parse(words:extend(options.flags or {}), { folder = folder })
  if refusal then caller.raise("%s", refusal.message) end
  if launch.show then caller.raise("%s is for moonjar run, not for flags", launch.show) end
  local program = launch.program
  if program and program.mode == "class" then
    caller.raise("flags: %s is not an option; give the main class to vm:run", caller.show(program.name))
  elseif program and program.mode == "jar" and (options.java or options.classpath) then
    caller.raise "-jar replaces the class path, so it cannot go with java or classpath"
  end
  if launch.file_log then
    launch:ignore("the log " .. launch.file_log.path, "only moonjar run and explain write logs to files")
  end
  for _, notice in ipairs(M.is_quiet and {} or launch.notices) do io.stderr:write(notice, "\n") end
  local entries = List(options.classpath --[[@as string[] ]] or {}):append(launch.classpath)
  launch.classpath = #entries > 0 and entries:concat ":" or nil
  return launch
end

---The flags that javac needs too, for the same code to be visible when it is compiled as when it runs.
---@param launch moonjar.Launch
---@return string[]
local function javac_options(launch)
  local options = List()
  for _, argument in ipairs(launch.arguments) do
    local modules = argument:match "^%-%-add%-modules=(.*)"
    if argument:find "^%-%-add%-exports=" or modules and not modules:find "ALL%-DEFAULT" then
      options:append(argument)
    elseif argument == "--enable-preview" then
      options:extend { argument, "--source=17" }
    end
  end
  return options
end

---@param options moonjar.Options
---@param launch moonjar.Launch
---@param world moonjar.World
---@param jdk moonjar.Jdk
---@return string entry
local function compile(options, launch, world, jdk)
  local classpath = launch.classpath and world:find(launch.classpath) or {}
  local entry, problem = require "moonjar.compiler".compile {
    java = options.java --[[@as string[] ]], folder = world.folder, jdk = jdk, options = javac_options(launch),
    classpath = classpath, module_path = launch.module_path and world:find(launch.module_path),
    read_jar = world.read_jar,
  }
  if not entry then
    -- A damaged jar is a plainer cause than what javac makes of it.
    for _, each in ipairs(classpath) do world:show(each) end
  end
  return need(entry, problem)
end

---@param options moonjar.Options checked
---@return moonjar.Launch, moonjar.World, moonjar.Jdk
local function prepare(options)
  local folder, jdk = caller.folder(), need(jdks.find())
  return read_flags(options, folder), World.new(options, folder, jdk), jdk
end

---@param options moonjar.Options checked
---@return string folder of classes
function M.compile(options)
  return compile(options, prepare(options)) .. "/classes"
end

---@param options moonjar.Options checked; a relative path in `stdin` is made absolute
---@return moonjar.Plan
function M.plan(options)
  local launch, world, jdk = prepare(options)
  local stdin = options.stdin
  if type(stdin) == "table" then
    stdin.file = path.abspath(stdin.file, world.folder)
    if not path.exists(stdin.file) then caller.raise("stdin: %s does not exist", stdin.file) end
  end
  local entry = options.java and #options.java > 0 and compile(options, launch, world, jdk)
  if entry then launch.classpath = List { entry .. "/classes", launch.classpath }:concat ":" end
  world:add_properties(launch)

  local plan = need(plans.make(launch, jdk, world:view()))
  plan.sources = entry and entry .. "/sources" or nil
  local config, heap = plan.config, launch.options.MaxHeapSize or launch.options.InitialHeapSize or 0
  world:configure(config)
  if (config.options.MaxRAM or 0) == 0 then config.options.MaxRAM = math.max(LEAST_RAM, 2 * heap) end
  config.seed, config.budget = options.seed, options.budget
  config.captured = { stdin = true, stdout = true, stderr = true }
  return plan
end

return M
