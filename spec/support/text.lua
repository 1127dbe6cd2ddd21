-- Checks on messages, which are matched as plain text.
local assert = require "luassert"

local M = {}

---@param part string
---@param text string
function M.contains(part, text)
  assert.matches(part, text, 1, true)
end

---Checks that a function raises an error which has some text in it, and which points at a spec's line.
---@param part string
---@param action function
function M.raises(part, action)
  local ok, problem = pcall(action)
  assert.is_false(ok, "expected an error with: " .. part)
  M.contains(part, tostring(problem))
  assert.matches("^[^\n]*_spec%.lua:%d+: ", tostring(problem))
end

---The message with which an assertion fails, as it must.
---@param assertion function
---@param ... any its arguments
---@return string
function M.failure(assertion, ...)
  local ok, problem = pcall(assertion, ...)
  assert.is_false(ok, "the assertion should have failed")
  return tostring(type(problem) == "table" and problem.message or problem)
end

return M
