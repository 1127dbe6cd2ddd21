-- Runs one JUnit test method, through the JUnit that is on the class path.
local caller = require "moonjar.caller"
local Errand = require "moonjar.vm.errand"

local REQUEST, PLATFORM = "org.junit.runner.Request", "org.junit.platform."

---@class moonjar.Vm
local Vm = {}

---@param vm moonjar.Vm
---@param class moonjar.Handle
---@param name string
---@return moonjar.Handle method a java.lang.reflect.Method
local function find_method(vm, class, name)
  local names, holder = {}, class ---@type string[], moonjar.Handle?
  while holder do
    local methods = vm:call(holder, "getDeclaredMethods")
    for i = 0, #methods - 1 do
      if methods[i].name == name then return methods[i] end
      names[#names + 1] = methods[i].name
    end
    holder = vm:facts(holder).super
  end
  return caller.raise("%s has no method %s%s", vm:facts(class).name, name,
    require "moonjar.spelling".hint(name, names) or "") --[[@as moonjar.Handle]]
end

---@param vm moonjar.Vm
---@param method moonjar.Handle
---@return boolean whether it is marked as a test in JUnit 4's way, or in 3's by its name alone
local function is_vintage(vm, method)
  local annotations = vm:call(method, "getAnnotations")
  for i = 0, #annotations - 1 do
    if vm:facts(vm:call(annotations[i], "annotationType")).name == "org.junit.Test" then return true end
  end
  return #annotations == 0 and method.name:find "^test" ~= nil
end

---@param vm moonjar.Vm
---@param outcome moonjar.Handle JUnit 4's Result, or JUnit 5's summary
local function raise_failure(vm, outcome)
  local failures = vm:call(outcome, "getFailures")
  if vm:call(failures, "isEmpty") then return end
  local exception = vm:call(vm:call(failures, "get", 0), "getException")
  local errand <close> = Errand.open(vm, "all")
  errand:raise(exception)
end

---Runs the tests under a Description that are of one method: "adds", or with parameters "adds[0]" and so on.
---@param vm moonjar.Vm
---@param class moonjar.Handle
---@param description moonjar.Handle
---@param name string
---@return integer passed
local function run_vintage(vm, class, description, name)
  local own, passed = (vm:call(description, "getMethodName") or ""):match "^[^[]*", 0
  -- The second is how JUnit reports a class that it cannot run.
  if own == name or own == "initializationError" then
    local chosen = vm:call(vm:call(REQUEST, "aClass", class), "filterWith", description)
    local result = vm:call(vm:call("org.junit.runner.JUnitCore", "new"), "run", chosen)
    raise_failure(vm, result)
    local is_counted, skipped = pcall(vm.call, vm, result, "getAssumptionFailureCount") -- from JUnit 4.13 on
    return vm:call(result, "getRunCount") - (is_counted and skipped or 0)
  end
  local children = vm:call(description, "getChildren")
  for i = 0, vm:call(children, "size") - 1 do
    passed = passed + run_vintage(vm, class, vm:call(children, "get", i), name)
  end
  return passed
end

---@param vm moonjar.Vm
---@param class moonjar.Handle
---@param method moonjar.Handle
---@return integer passed
local function run_platform(vm, class, method)
  if not pcall(vm.class, vm, PLATFORM .. "launcher.Launcher") then
    caller.raise("%s is not a JUnit 4 test, and JUnit 5 needs %s on the class path", method.name,
      "org.junit.platform:junit-platform-launcher")
  end
  local selector = vm:call(PLATFORM .. "engine.discovery.DiscoverySelectors", "selectMethod", class, method)
  local builder = vm:call(PLATFORM .. "launcher.core.LauncherDiscoveryRequestBuilder", "request")
  local request = vm:call(vm:call(builder, "selectors", selector), "build")
  local listener = vm:call(PLATFORM .. "launcher.listeners.SummaryGeneratingListener", "new")
  vm:call(vm:call(PLATFORM .. "launcher.core.LauncherFactory", "create"), "execute", request, listener)
  local summary = vm:call(listener, "getSummary")
  raise_failure(vm, summary)
  return vm:call(summary, "getTestsSucceededCount")
end

---Runs a JUnit 4 or 5 test method, with its set-up, rules, extensions and parameters. If it fails, its exception is
---raised as a moonjar.Error. A test that is skipped raises an error too.
---@param class moonjar.Class
---@param method string
function Vm:test(class, method)
  if type(method) ~= "string" then caller.raise("expected the name of a test method, not %s", caller.show(method)) end
  self:scope(function()
    local holder = self:class(class)
    local found = find_method(self, holder, method)
    local passed
    if is_vintage(self, found) then
      local runner = self:call(self:call(REQUEST, "aClass", holder), "getRunner")
      passed = run_vintage(self, holder, self:call(runner, "getDescription"), method)
    else
      passed = run_platform(self, holder, found)
    end
    if passed == 0 then
      caller.raise("%s.%s did not run: it is not a test, or it was skipped", self:facts(holder).name, method)
    end
  end)
end

---@type moonjar.VmPart
return { methods = Vm }
