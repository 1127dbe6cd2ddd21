-- Launches a vm's program and runs it. A program that never starts is the script's mistake and raises an error;
-- whatever happens after that is a result.
local caller = require "moonjar.caller"
local defer = require "moonjar.defer"
local progress = require "moonjar.progress"

local MOST_EARLY_OUTPUT = 64 * 1024

---@class moonjar.Vm
---@field program? moonjar.Program once it is launched
local Vm = {}

---@param ... any
---@return string[]
local function to_arguments(...)
  local arguments = {}
  for i = 1, select("#", ...) do
    local value = select(i, ...)
    if type(value) ~= "string" and type(value) ~= "number" or tostring(value):find "\0" then
      caller.raise("argument %d of main must be text with no zero byte, or a number, not %s", i, caller.show(value))
    end
    arguments[i] = tostring(value)
  end
  return arguments
end

---Gives the VM its program, and runs nothing yet.
---@param main? string a class; nil for the program that `flags` names
---@param ... string|number its arguments
function Vm:launch(main, ...)
  local machine, planned = self:open_machine(), self.plan.program
  if self.program then caller.raise "this VM has already run a program: make another with moonjar.new" end
  local program = { mode = "class", name = main, arguments = to_arguments(...) }
  if main == nil and planned then
    local all = table.move(planned.arguments, 1, #planned.arguments, 1, {})
    table.move(program.arguments, 1, #program.arguments, #all + 1, all)
    program = { mode = planned.mode, name = planned.name, arguments = all }
  elseif type(main) ~= "string" or not main:find "^[^\0]+$" then
    caller.raise('expected the name of a main class, such as "app.Main", not %s', caller.show(main))
  end
  machine:launch(program)
  self.program = program
end

---Tells a terminal of a long run's collections, unless the program or a handler may be printing there.
---@param vm moonjar.Vm
---@return table? progress to be closed
local function show_progress(vm)
  if not (vm.captures.stdout and vm.captures.stderr and progress.visible()) or next(vm.hooks) then return nil end
  local line, count = progress.start(), 0
  local function tell(event)
    count = count + 1
    line:update("Running: %d collections, %s in the heap", count, require "moonjar.size".format(event.after))
  end
  vm:listen("gc_end", tell)
  return defer(function()
    vm:unlisten("gc_end", tell)
    line:clear()
  end)
end

---Runs a program to its end. It calls handlers but passes any stop.
---@param main? string a class; nil to go on with a program that has started, or for the one that `flags` names
---@param ... string|number its arguments
---@return moonjar.Result
function Vm:run(main, ...)
  if main ~= nil or not self.program then self:launch(main, ...) end
  local _progress <close> = show_progress(self)
  while true do
    local stop = self:resume()
    if stop.result then return stop.result end
    if stop.reason == "input" then self:input(nil) end
    if stop.reason == "deadlock" and self.errands > 0 then
      caller.raise "the program cannot end while a call from Lua into Java is under way"
    end
    if stop.reason == "interrupt" then caller.raise "interrupted" end
  end
end

---@param wanted string
---@return string hint at the compiled class that a missing one was meant to be
function Vm:suggest_class(wanted)
  local classes, names = self.plan.sources and self.plan.classpath[1], {}
  for i, file in ipairs(classes and require "pl.dir".getallfiles(classes, "*.class") or {}) do
    names[i] = file:sub(#classes + 2):gsub("%.class$", ""):gsub("/", ".")
    if names[i]:match "[^.]*$" == wanted then return ("; did you mean %s?"):format(names[i]) end
  end
  return require "moonjar.spelling".hint(wanted, names) or ""
end

---@param vm moonjar.Vm
---@param said string what was printed on standard error, in a run that never reached main
---@return string? complaint the launcher's, if there is one
local function find_complaint(vm, said)
  local missing = said:match "Error: (Could not find or load main class [^\n]*)\nCaused by: [%w.]*ClassNotFound"
  if missing then return missing .. vm:suggest_class(vm.program.name) end
  return ("\n" .. said):match "\nError: (.*)" or said:match "no main manifest attribute.*"
end

---@type moonjar.VmPart
local part = { methods = Vm }

-- The library reports a missing main class or module by printing and exiting, as a program might. What tells them
-- apart is that main was never called.
function part.attach(vm)
  local booted, early_output = false, ""
  local function keep(event)
    if #early_output < MOST_EARLY_OUTPUT and (event.stream == "stderr" or not booted) then
      early_output = early_output .. event.data
    end
  end
  local function started()
    early_output = ""
    vm:unlisten("output", keep)
    vm:unlisten("main", started)
  end
  vm:listen("output", keep)
  vm:listen("main", started)
  vm:listen("booted", function() booted, early_output = true, "" end)
  vm:listen("end", function()
    local result = vm:open_machine():result()
    local said = early_output:match "^(.*%S)" or ""
    if not booted and result.outcome ~= "budget" then
      caller.raise("the VM could not start: %s", (("%s\n%s"):format(result.failure or "", said):match "^\n?(.-)\n?$"))
    elseif result.failure then
      caller.raise("the VM could not go on: %s", result.failure)
    end
    local complaint = result.exit_code == 1 and find_complaint(vm, said)
    if complaint then caller.raise("%s", complaint) end
  end)
end

return part
