-- A Throwable as a plain table. It is read from its fields, so nothing runs.
local caller = require "moonjar.caller"
local words = require "moonjar.words"

local M = {}

local MOST_CAUSES, MOST_FRAMES_SHOWN = 100, 12

local READ_BY_VM = { ["java.lang.Throwable"] = true, ["java.lang.NullPointerException"] = true }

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

---@param vm moonjar.Vm
---@param object moonjar.Handle
---@return moonjar.Method? method its getMessage, if that may give something other than what the VM reads
local function own_message(vm, object)
  for _, method in ipairs(require "moonjar.vm.overloads".named(vm, vm:class_of(object), "getMessage")) do
    if #method.parameters == 0 then return not READ_BY_VM[vm:facts(method.holder).name] and method or nil end
  end
end

---An exception in a chain of causes whose `message` only its own getMessage can tell.
---@class moonjar.Override
---@field object moonjar.Handle
---@field method moonjar.Method
---@field described moonjar.Error

---@param vm moonjar.Vm
---@param object moonjar.Handle
---@return moonjar.Error
---@return moonjar.Override[]
function M.describe(vm, object)
  local machine, seen, overrides, above = vm:open_machine(), {}, {}, {}
  local last, link = above, object --[[@as moonjar.Handle?]]
  for _ = 0, MOST_CAUSES do
    if not link or seen[link] then break end
    last.cause, seen[link] = machine:throwable(link), true
    local method = own_message(vm, link)
    overrides[#overrides + 1] = method and { object = link, method = method, described = last.cause }
    last, link = last.cause, cause_of(machine, link)
  end
  return above.cause, overrides
end

---@param described moonjar.Error
---@return string
function M.format(described)
  local heading = described.class .. (described.message and ": " .. described.message or "")
  local lines, hidden = { described.outcome and described.message or heading }, #described.stack - MOST_FRAMES_SHOWN
  for i = 1, math.min(#described.stack, MOST_FRAMES_SHOWN) do
    lines[i + 1] = "\tat " .. words.frame(described.stack[i])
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
