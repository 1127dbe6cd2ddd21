-- A Throwable as a plain table. It is read from its fields, so nothing runs and an override of getMessage is not seen.
local caller = require "moonjar.caller"

local M = {}

local MOST_CAUSES, MOST_FRAMES_SHOWN = 100, 12

---@class moonjar.StackEntry
---@field class string
---@field method string
---@field line integer -1 if it is unknown, and -2 in a native method
---@field file? string
---@field jdk boolean

---@class moonjar.Error
---@field class string
---@field message? string
---@field stack moonjar.StackEntry[] innermost first
---@field cause? moonjar.Error
---@field outcome? "deadlock"|"budget"|"exit" for a call that could not finish; `class` is the same
---@field object? moonjar.Handle the Throwable that a call threw

---@param machine moonjar.Machine
---@param object moonjar.Handle
---@return moonjar.Handle?
local function cause_of(machine, object)
  local wrapper = machine:known_class "java.lang.reflect.InvocationTargetException"
  if wrapper and machine:fits(machine:class_of(object), wrapper) then
    return machine:get_declared(object, wrapper, "target")
  end
  return machine:get_declared(object, assert(machine:known_class "java.lang.Throwable"), "cause")
end

---@param machine moonjar.Machine
---@param object moonjar.Handle
---@return moonjar.Error
function M.describe(machine, object)
  local first, seen = machine:throwable(object), { [object] = true }
  local last = first
  for _ = 1, MOST_CAUSES do
    local cause = cause_of(machine, object)
    if not cause or seen[cause] then break end
    last.cause, seen[cause] = machine:throwable(cause), true
    last, object = last.cause, cause
  end
  return first
end

---@param entry moonjar.StackEntry
---@return string text as in a Java stack trace
function M.format_entry(entry)
  local where = entry.line == -2 and "Native Method" or entry.file or "Unknown Source"
  return ("%s.%s(%s%s)"):format(entry.class, entry.method, where, entry.line >= 0 and ":" .. entry.line or "")
end

---@param described moonjar.Error
---@return string
function M.format(described)
  local heading = described.class .. (described.message and ": " .. described.message or "")
  local lines, hidden = { described.outcome and described.message or heading }, #described.stack - MOST_FRAMES_SHOWN
  for i = 1, math.min(#described.stack, MOST_FRAMES_SHOWN) do
    lines[i + 1] = "\tat " .. M.format_entry(described.stack[i])
  end
  if hidden > 0 then lines[#lines + 1] = ("\t... %d more"):format(hidden) end
  if described.cause then lines[#lines + 1] = "Caused by: " .. M.format(described.cause) end
  return table.concat(lines, "\n")
end

---Makes a description fit to be raised: it prints with the script's line, as an error that is text would.
---@param described moonjar.Error
---@param object? moonjar.Handle
---@return moonjar.Error
function M.raised(described, object)
  local position = caller.position()
  return setmetatable(described, {
    __index = { object = object },
    __tostring = function() return (position and position .. ": " or "") .. M.format(described) end,
  })
end

return M
