-- The script that called into moonjar, however many of our own functions lie between.
local M = {}

---Whether a stack frame is a script's, and not C's, one of our modules' or that of luassert, which calls ours.
---@param info debuginfo
---@return boolean
function M.is_script(info)
  return info.what ~= "C" and not info.source:find "^=lua/moonjar/" and not info.source:find "/luassert/"
end

---@return debuginfo? info the innermost frame that is a script's
local function find()
  for level = 2, math.maxinteger do
    local info = debug.getinfo(level, "Sl")
    if not info or M.is_script(info) then return info end
  end
end

---@return string? position the script's file and line
function M.position()
  local info = find()
  return info and ("%s:%d"):format(info.short_src, info.currentline)
end

---Raises an error that points at the script's line.
---@param format string
---@param ... any
---@return any never
function M.raise(format, ...)
  local position = M.position()
  error((position and position .. ": " or "") .. format:format(...), 0)
end

---Lua may run a finalizer at any allocation, even while C is half way through reading a VM. So this raises an error
---unless the one that is running has interrupted only the script's own code, or its call of `collectgarbage`.
function M.check_finalizer()
  local above
  for level = 2, math.maxinteger do
    local info = debug.getinfo(level, "Sfn")
    if above == "__gc" and (not info or M.is_script(info)) or info and info.func == collectgarbage then return end
    if not info then break end
    above = info.name
  end
  M.raise "a finalizer cannot use a VM here, because it may have interrupted moonjar"
end

---@return string folder of the script, or the current one if the code is not in a file
function M.folder()
  local info = find()
  local file = info and info.source:match "^@(.*)"
  local path = require "pl.path"
  local current, problem = "/", nil
  if not (file and path.isabs(file)) then current, problem = require "lfs".currentdir() end
  if not current then M.raise("cannot find the current folder: %s", problem) end
  return file and (path.abspath(file, current):match "^(.+)/" or "/") or current --[[@as string]]
end

---A value as a message shows it.
---@param value any
---@return string
function M.show(value)
  if type(value) == "string" then return (("%q"):format(value):gsub("\\\n", "\\n")) end
  if value == nil or type(value) == "number" or type(value) == "boolean" then return tostring(value) end
  if require "moonjar.core".is_handle(value) then return tostring(value) end
  return "a " .. type(value)
end

return M
