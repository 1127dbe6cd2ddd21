-- Why java's arguments cannot be run. The launcher raises these, and its entry point returns them.
-- The functions here that return nothing raise theirs.
local M = {}

---@class moonjar.Refusal
---@field message string the cause, for a script
---@field text string all that `java` would print
---@field stream "stdout"|"stderr" where it would print it

---@param stream "stdout"|"stderr"
---@param layout string
---@param message string
---@return moonjar.Refusal
local function new(stream, layout, message)
  return { message = message, text = layout:format(message), stream = stream }
end

local NO_VM = "Error: Could not create the Java Virtual Machine.\n" ..
  "Error: A fatal exception has occurred. Program will exit.\n"

---A program that cannot be launched.
---@param message string
---@return moonjar.Refusal
function M.launch(message)
  return new("stderr", "Error: %s\n", message)
end

---A mistake in the form of the command line.
---@param format string
---@param ... any
function M.usage(format, ...)
  error(M.launch(format:format(...)))
end

---An option that is unknown or has a bad value.
---@param format string
---@param ... any
function M.option(format, ...)
  error(new("stderr", "%s\n" .. NO_VM, format:format(...)))
end

---Options that cannot be met, or not together.
---@param message string
---@return moonjar.Refusal
function M.initialization(message)
  return new("stdout", "Error occurred during initialization of VM\n%s\n", message)
end

---An option that `java` has and that moonjar cannot honour.
---@param word string
---@param reason string
function M.unsupported(word, reason)
  error(new("stderr", "moonjar: %s\n", ("%s is not supported: %s"):format(word, reason)))
end

return M
