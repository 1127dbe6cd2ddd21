-- Checks a table of named arguments.
local caller = require "moonjar.caller"
local core = require "moonjar.core"
local size = require "moonjar.size"

local M = {}

---Each check returns the value in the form that the rest of moonjar uses, or nil and what was expected.
---@alias moonjar.Check fun(value: any): any, string?

---@param value any
---@return boolean
function M.is_text(value)
  return type(value) == "string" and not value:find "\0"
end

---@param wanted string
---@param value any
---@return nil, string
function M.expected(wanted, value)
  return nil, ("expected %s, not %s"):format(wanted, caller.show(value))
end

---@type moonjar.Check
function M.any(value)
  return value
end

---@type moonjar.Check
function M.text(value)
  if M.is_text(value) then return value end
  return M.expected("text", value)
end

---@type moonjar.Check
function M.boolean(value)
  if type(value) == "boolean" then return value end
  return M.expected("true or false", value)
end

---@type moonjar.Check
function M.count(value)
  local count = type(value) == "number" and value >= 0 and math.tointeger(value)
  if count then return count end
  return M.expected("a whole number from 0 up", value)
end

---@type moonjar.Check
function M.positive(value)
  if M.count(value) and value > 0 then return M.count(value) end
  return M.expected("a whole number above zero", value)
end

---@param kind type
---@return moonjar.Check
function M.of_type(kind)
  return function(value)
    if type(value) == kind then return value end
    return M.expected("a " .. kind, value)
  end
end

M.size = size.parse

---@param set table<string, any>
---@return string[] sorted
function M.names(set)
  local names = {}
  for name in pairs(set) do names[#names + 1] = name end
  table.sort(names)
  return names
end

---The end of a message about a word that is not one of `names`.
---@param word any
---@param names string[]
---@return string
function M.choices(word, names)
  local hint = type(word) == "string" and require "moonjar.spelling".hint(word, names)
  return hint or #names > 0 and ": expected one of " .. table.concat(names, ", ") or ""
end

---@type moonjar.Check
function M.area(value)
  for _, name in ipairs(core.areas) do
    if name == value then return value end
  end
  return nil, ("there is no area %s%s"):format(caller.show(value), M.choices(value, core.areas))
end

---@param what string takes the table, as a message names it
---@param given any
---@param checks table<string, moonjar.Check>
---@return table checked a copy, with each value as its check returned it
function M.check(what, given, checks)
  if type(given) ~= "table" then caller.raise("%s takes a table, not %s", what, caller.show(given)) end
  local checked = {}
  for key, value in pairs(given) do
    if not checks[key] then
      caller.raise("%s takes no %s%s", what, caller.show(key), M.choices(key, M.names(checks)))
    end
    local problem
    checked[key], problem = checks[key](value)
    if problem then caller.raise("%s: %s", key, problem) end
  end
  return checked
end

---Raises an error unless a method's argument is a handle.
---@param name string of the method
---@param object any
function M.check_handle(name, object)
  if require "moonjar.core".is_handle(object) then return end
  local hint = type(object) == "string" and '; vm:handle(obj, "field") gives the handle of a String' or ""
  caller.raise("%s: expected a Java object, not %s%s", name, caller.show(object), hint)
end

return M
