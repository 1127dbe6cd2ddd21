-- Turns a launch into the config and program of a VM, with the system properties that `java` would set.
local core = require "moonjar.core"
local jdks = require "moonjar.jdk"
local path_list = require "moonjar.launcher.path_list"

local M = {}

local SOURCE_LAUNCHER = "jdk.compiler/com.sun.tools.javac.launcher.Main"

---How paths reach Java.
---@class moonjar.View
---@field find fun(text: string): string[] the real paths in a list, with wildcards expanded
---@field show fun(path: string, is_source?: boolean): string what Java sees for a path

---@type moonjar.View
M.REAL = {
  find = function(text) return path_list.expand(path_list.split(text)) end,
  show = function(path) return path end,
}

---@param view moonjar.View
---@param paths string[]
---@return string
local function show_all(view, paths)
  local shown = {}
  for i, path in ipairs(paths) do shown[i] = view.show(path) end
  return table.concat(shown, ":")
end

---@param launch moonjar.Launch
---@param view moonjar.View
---@return moonjar.Program?
local function plan_program(launch, view)
  local given = launch.program
  if not given then return nil end
  local program = { mode = given.mode, name = given.name, arguments = given.arguments }
  if given.mode == "jar" then program.name = view.show(given.name) end
  if given.mode == "module" then launch:set_property("jdk.module.main", given.name:match "^[^/]*") end
  if given.mode == "source" then
    program.arguments = table.move(given.arguments, 1, #given.arguments, 2, { view.show(given.name, true) })
    program.name = SOURCE_LAUNCHER
    -- The source launcher finds its options for javac among the VM's arguments.
    require "moonjar.launcher.vm_options".apply(launch, "--add-modules=ALL-DEFAULT")
    if launch.source then launch:set_property("jdk.internal.javac.source", launch.source) end
  end
  local command = table.move(program.arguments, 1, #program.arguments, 2, { program.name })
  launch:set_property("sun.java.command", table.concat(command, " "))
  return program
end

---@param launch moonjar.Launch
---@param view moonjar.View
---@return string[]
local function find_classpath(launch, view)
  local program = launch.program
  if program and program.mode == "jar" then return view.find(program.name) end
  if launch.classpath then return view.find(launch.classpath) end
  return program and program.mode ~= "module" and not launch.source and view.find "." or {}
end

---Shows each list of modules to Java, in the properties and in the arguments that named it.
---@param launch moonjar.Launch
---@param view moonjar.View
local function plan_modules(launch, view)
  local function show(option, text)
    local shown = show_all(view, view.find(text))
    for i, argument in ipairs(launch.arguments) do
      if argument == option .. text then launch.arguments[i] = option .. shown end
    end
    return shown
  end
  if launch.module_path then launch:set_property("jdk.module.path", show("--module-path=", launch.module_path)) end
  if launch.upgrade_path then
    launch:set_property("jdk.module.upgrade.path", show("--upgrade-module-path=", launch.upgrade_path))
  end
  if launch.boot_classpath then
    launch:set_property("jdk.boot.class.path.append", show("-Xbootclasspath/a:", launch.boot_classpath))
  end
  for _, patch in ipairs(launch.patches) do
    local prefix = patch.module .. "="
    launch:add_property("jdk.module.patch", prefix .. show("--patch-module=" .. prefix, patch.path))
  end
end

---A table of strings as "key=value" lines, sorted because Lua's own order differs from one process to the next.
---@param values table<string, string>
---@return string[]
function M.assignments(values)
  local lines = {}
  for key, value in pairs(values) do lines[#lines + 1] = key .. "=" .. value end
  table.sort(lines)
  return lines
end

---@param launch moonjar.Launch it is used up
---@param jdk moonjar.Jdk
---@param view moonjar.View
---@return moonjar.Plan?
---@return string? err
function M.make(launch, jdk, view)
  for _, patch in ipairs(launch.patches) do
    if (" %s "):format(jdk.release.MODULES or "java.base"):find(" " .. patch.module .. " ", 1, true) then
      return nil, ("--patch-module %s is not supported: the JDK's own modules cannot be patched"):format(patch.module)
    end
  end
  local classpath = find_classpath(launch, view)
  launch:set_property("java.class.path", show_all(view, classpath))
  launch:set_property("sun.java.launcher", "SUN_STANDARD")
  local program = plan_program(launch, view)
  plan_modules(launch, view)
  -- To the VM, 0 means no choice. HotSpot takes it at its word.
  if launch.options.MaxDirectMemorySize == 0 then launch:set_property("sun.nio.MaxDirectMemorySize", "0") end
  if launch.options.ActiveProcessorCount == 0 then launch.options.ActiveProcessorCount = nil end
  local config = {
    options = launch.options, java_home = jdk.home, properties = M.assignments(launch.properties),
    arguments = launch.arguments, assertions = launch.assertions, log = launch.log, error_log = launch.error_log,
    heap_dump_path = launch.heap_dump_path,
    boot_classpath = launch.boot_classpath and view.find(launch.boot_classpath) or {},
  }
  return { config = config, program = program, classpath = classpath }
end

---In the C locale Java's default charset is ASCII. That is kept for a program which `java` could start unharmed: one
---with nothing else in its options, arguments, folder or source. Any other gets UTF-8, as file names always do.
---@param config moonjar.Config
---@param source string
local function keep_ascii(config, source)
  local text = table.concat(config.properties, "\n") .. (core.realpath "." or "") .. source
  if not text:find "[\128-\255]" then table.insert(config.properties, 1, "file.encoding=ANSI_X3.4-1968") end
end

---Looks into the program's own source or jar, and mends it if need be. Doing so for every jar would delay the start.
---@param plan moonjar.Plan
---@param given? moonjar.Program
---@return string? source empty if there is none
---@return string? err
local function inspect_program(plan, given)
  local is_source = given and given.mode == "source"
  local file = given and is_source and given.name or plan.classpath[1] or ""
  if not (is_source or given and given.mode == "jar" or file:find "%.jar$") then return "" end
  local found = require "moonjar.mend".inspect(file, not is_source and require "moonjar.jar".read or nil)
  if found.is_refused then return nil, found.problem end
  plan.config.mounts = { found.copy and { seen = file, real = found.copy } }
  return found.source or ""
end

---The plan for a program that sees the real machine, as under `java`.
---@param launch moonjar.Launch
---@param jdk moonjar.Jdk
---@return moonjar.Plan?
---@return string? err
function M.real(launch, jdk)
  local plan, problem = M.make(launch, jdk, M.REAL)
  if not plan then return nil, problem end
  local source, refusal = inspect_program(plan, launch.program)
  if not source then return nil, refusal end
  if jdks.is_c_locale() and not launch.properties["file.encoding"] then keep_ascii(plan.config, source) end
  -- With one processor the library takes paths that few programs ever meet.
  local options = plan.config.options
  options.ActiveProcessorCount = options.ActiveProcessorCount or math.max(2, core.processors())
  if launch.file_log then
    plan.config.file_log, problem = require "moonjar.launcher.log".start_file(launch.file_log)
    if problem then return nil, problem end
  end
  return plan
end

return M
