-- luassert, with assertions about memory. The message of one that fails says what happened instead.
local core = require "moonjar.core"
local luassert = require "luassert"
local outcome = require "moonjar.outcome"
local show = require "moonjar.caller".show

---@class moonjar.Assert
---@field runs_out_of fun(area: moonjar.Area, result: moonjar.Result)
---@field completes fun(result: moonjar.Result, options?: { allow_oom: boolean })
---@field [string] any luassert's own
---@overload fun(value: any, message?: any): any
local M = luassert

---Adds an assertion. `check` returns whether it holds, what was expected, and a function that says what happened.
---For arguments that make no sense it returns nil and a message, which is an error even if the assertion is negated.
---@param name string
---@param check fun(...): boolean?, string, (fun(): string)?
local function define(name, check)
  luassert:register("assertion", name, function(state, arguments, level)
    local holds, expectation, describe = check(table.unpack(arguments, 1, arguments.n))
    if holds == nil then error(("%s: %s"):format(name, expectation), (level or 1) + 1) end
    if holds ~= state.mod then
      state.failure_message = ("expected %s%s, but %s"):format(state.mod and "" or "anything but ", expectation,
        assert(describe)())
    end
    return holds
  end)
end

---@param result any
---@return string? problem
local function check_result(result)
  if type(result) == "table" and rawget(result, "ticks") then return nil end
  local given = type(result) == "table" and rawget(result, "listeners") and "the vm itself" or show(result)
  return "expected what vm:run or vm:result returns, not " .. given
end

define("runs_out_of", function(area, result)
  if not require "pl.tablex".find(core.areas, area) then
    return nil, ("%s is not an area: expected one of %s"):format(show(area), table.concat(core.areas, ", "))
  end
  local problem = check_result(result)
  if problem then return nil, problem end
  return result.oom ~= nil and result.oom.area == area, "a program that runs out of " .. outcome.AREAS[area],
    function() return outcome.describe(result) end
end)

define("completes", function(result, options)
  local problem = check_result(result)
  if problem then return nil, problem end
  if options == nil then options = {} end
  if type(options) ~= "table" then return nil, "expected a table of options, not " .. show(options) end
  for name in pairs(options) do
    if name ~= "allow_oom" then return nil, ("unknown option %s; the only one is allow_oom"):format(name) end
  end
  local short = result.oom and not options.allow_oom
  return result.exit_code == 0 and not short, "a program that completes", function() return outcome.describe(result) end
end)

return M
