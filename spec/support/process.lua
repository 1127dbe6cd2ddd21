-- Runs a program to its end, in a known environment, and returns what it printed.
local path = require "pl.path"
local tablex = require "pl.tablex"
local utils = require "pl.utils"

local M = {}

---@class spec.Command
---@field [integer] string the program and its arguments
---@field cwd? string
---@field env? table<string, string> added to the environment
---@field stdin? string
---@field timeout? number seconds, 120 by default; after them the exit code is 124

---@class spec.Outcome
---@field stdout string
---@field stderr string
---@field code integer the exit code, or 128 plus the number of the signal that killed the program

-- What would make a run differ from one developer's shell to another's.
local UNSET = { "CLASSPATH", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS" }
local FIXED = { LC_ALL = "C.UTF-8", TZ = "UTC" }

---The command as a line for a shell.
---@param command spec.Command
---@return string
function M.line(command)
  local words = { "env" }
  for _, name in ipairs(UNSET) do
    if os.getenv(name) then words[#words + 1] = "--unset=" .. name end
  end
  for name, value in tablex.sort(tablex.union(FIXED, command.env or {})) do
    words[#words + 1] = name .. "=" .. value
  end
  table.move(command, 1, #command, #words + 1, words)
  return utils.quote_arg(words)
end

---@param file string
---@return string
local function take(file)
  local text = assert(utils.readfile(file, true))
  os.remove(file)
  return text
end

---@param command spec.Command
---@return spec.Outcome
function M.run(command)
  local stdin, stdout, stderr = path.tmpname(), path.tmpname(), path.tmpname()
  assert(utils.writefile(stdin, command.stdin or "", true))
  local _, how, code = os.execute(("cd %s && exec timeout --kill-after=5 %s %s <%s >%s 2>%s"):format(
    utils.quote_arg(command.cwd or "."), command.timeout or 120, M.line(command),
    utils.quote_arg(stdin), utils.quote_arg(stdout), utils.quote_arg(stderr)))
  os.remove(stdin)
  return { stdout = take(stdout), stderr = take(stderr), code = how == "signal" and 128 + code or code or 0 }
end

---Runs a command that has to succeed, and raises an error with its output if it does not.
---@param command spec.Command
---@return spec.Outcome
function M.check(command)
  local outcome = M.run(command)
  if outcome.code ~= 0 then
    error(("%s failed with exit code %d:\n%s%s"):format(command[1], outcome.code, outcome.stdout, outcome.stderr), 0)
  end
  return outcome
end

return M
