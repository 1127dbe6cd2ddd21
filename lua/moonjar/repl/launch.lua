-- Starts a program from JAVA-ARGS, by the Lua that a script would use. It sees the real paths, environment and date,
-- but its clock is virtual, so that the time spent at the prompt changes nothing.
local Journal = require "moonjar.repl.journal"
local List = require "pl.List"
local path = require "pl.path"
local syntax = require "moonjar.repl.syntax"

local M = {}

---@class moonjar.DebugLaunch
---@field options moonjar.Options with absolute paths
---@field main? string nil if the flags name the program
---@field arguments string[]

---`java` passes over an entry that is missing, where a script is told of it.
---@param text string
---@return string[]
local function existing_paths(text)
  local found = List()
  for _, entry in ipairs(require "moonjar.launcher.path_list".split(text)) do
    if path.exists((entry:gsub("%*$", "."))) or entry == "" then found:append(path.normpath(path.abspath(entry))) end
  end
  return found
end

---@param launch moonjar.Launch which has a program
---@return moonjar.DebugLaunch
function M.describe(launch)
  local program = assert(launch.program)
  local flags = List(launch.arguments):map(function(flag)
    local paths = flag:match "^%-%-module%-path=(.*)"
    return paths and "--module-path=" .. table.concat(existing_paths(paths), ":") or flag
  end)
  local options = {
    cwd = path.currentdir(), real_paths = true, real_environment = true, start_time = os.time(), sites = "all",
  }
  local described = { options = options, arguments = program.arguments }
  if program.mode == "class" then
    described.main, options.classpath = program.name, existing_paths(launch.classpath or ".")
  elseif program.mode == "source" and program.name:find "%.java$" then
    -- Java's own source launcher would compile it anew each time, and without the names of locals.
    local source, problem = require "moonjar.source".read(program.name, options.cwd)
    if not source then error(problem, 0) end
    described.main, options.java = source.first, source.origin
    options.classpath = existing_paths(launch.classpath or ".")
  else
    local name = program.mode == "module" and program.name or path.abspath(program.name)
    flags:extend(program.mode == "source" and { "--source", launch.source, name }
      or { program.mode == "jar" and "-jar" or "-m", name })
    options.classpath = program.mode ~= "jar" and launch.classpath and existing_paths(launch.classpath) or nil
  end
  options.flags = #flags > 0 and flags or nil
  return described
end

---@param args string[] JAVA-ARGS
---@return moonjar.DebugLaunch
function M.parse(args)
  local launch, refusal = require "moonjar.launcher".parse(args, { environment = true })
  if refusal then error(refusal.message, 0) end
  if not launch.program then error("expected a class, -jar FILE, -m MODULE or FILE.java after the options", 0) end
  return M.describe(launch)
end

---@param options moonjar.Options
---@param folder? string from which paths start; without it they stay absolute
---@return string
local function opening(options, folder)
  local function shorten(file) return folder and Journal.relative(file, folder) or file end
  local lines = List()
  for _, key in ipairs(require "moonjar.fields".names(options)) do
    local value = options[key]
    if key == "cwd" or key == "java" then value = shorten(value) end
    if key == "classpath" then value = List(value):map(shorten) end
    lines:append(("  %s = %s,\n"):format(key, syntax.literal(value)))
  end
  return ("vm = moonjar.new {\n%s}"):format(lines:concat())
end

---Starts the program afresh, in place of any that the session has, and stops it at the top of main.
---@param repl moonjar.Repl
---@param launch moonjar.DebugLaunch
function M.start(repl, launch)
  local code = opening(launch.options)
  if repl.scope:vm() then repl:perform "vm:close()" end
  repl:perform(code)
  repl.journal:latest().code = function(folder) return opening(launch.options, folder) end
  repl.launch = launch
  require "moonjar.repl.stops".adopt(repl, repl:vm())
  local arguments = List(launch.arguments):map(syntax.literal):insert(1, syntax.literal(launch.main))
  local started, problem = pcall(repl.go, repl, ("vm:start(%s)"):format(arguments:concat ", "))
  repl.started_at = repl:vm().event
  if started then return require "moonjar.repl.stops".report(repl) end
  repl:perform "vm:close()"
  error(problem, 0)
end

return M
