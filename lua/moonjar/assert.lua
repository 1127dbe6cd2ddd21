-- luassert, with assertions about memory. The message of one that fails says what happened instead.
local core = require "moonjar.core"
local luassert = require "luassert"
local outcome = require "moonjar.outcome"
local show = require "moonjar.caller".show

---@class moonjar.Assert
---@field runs_out_of fun(area: moonjar.Area, result: moonjar.Result) the first shortage was in that area
---@field completes fun(result: moonjar.Result, options?: { allow_oom: boolean }) exit code 0, and no shortage
---@field allocates_at_most fun(size: moonjar.Size, vm: moonjar.Vm, fn: function) of heap, while `fn` runs
---@field no_leak fun(vm: moonjar.Vm, fn: function, options?: moonjar.LeakOptions) nothing grows as `fn` repeats
---@field collected fun(object: moonjar.Handle) nothing but the script keeps it alive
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

---@param vm any
---@param fn any
---@return string? problem
local function check_operation(vm, fn)
  if type(vm) ~= "table" or not rawget(vm, "listeners") then return "expected a vm, not " .. show(vm) end
  return type(fn) ~= "function" and "expected a function, not " .. show(fn) or nil
end

local MOST_SITES = 8

define("allocates_at_most", function(size, vm, fn)
  local words = require "moonjar.words"
  local most, problem = require "moonjar.size".parse(size)
  problem = problem or check_operation(vm, fn)
  if not most or problem then return nil, problem --[[@as string]] end
  local measured = vm:measure(fn)
  local function exactly(bytes) return words.count(bytes, "byte") end
  return measured.allocated <= most, ("at most %s to be allocated"):format(exactly(most)), function()
    local lines = require "moonjar.verdict.findings".sites(measured.sites, MOST_SITES, function(site)
      return ("%s in %s, mostly %s"):format(exactly(site.bytes), words.count(site.count, "object"),
        words.class(site.class))
    end)
    for i, line in ipairs(lines) do lines[i] = "  " .. line end
    table.insert(lines, 1, ("it was %s in %s%s"):format(exactly(measured.allocated),
      words.count(measured.objects, "object"), #lines > 0 and ":" or ""))
    return words.join(lines)
  end
end)

define("no_leak", function(vm, fn, options)
  local problem = check_operation(vm, fn)
  if problem then return nil, problem end
  local leaks, description = require "moonjar.memory.leak".test(vm, fn, options)
  return not leaks, "no leak", function() return description end
end)

-- A finalizer or cleaner may let go of what the next collection then frees.
local MOST_COLLECTIONS = 4

define("collected", function(object)
  if not core.is_handle(object) then return nil, "expected a Java object, not " .. show(object) end
  local vm = core.vm_of(object)
  vm:release(object)
  vm:settle()
  for _ = 1, MOST_COLLECTIONS do
    vm:gc "soft"
    if not vm:open_machine():position(object) then break end
  end
  local holders = vm:why(object)
  return #holders == 0, "an object that is collected", function()
    return #holders == 0 and "it was" or ("it is held by:\n\n%s"):format(holders)
  end
end)

return M
