-- Prompts inside a script: at `vm:repl()`, and at the first stop under `moonjar debug FILE.lua`.
--
-- A session saved from there runs the same script again, and takes over at the same point.
local caller = require "moonjar.caller"
local path = require "pl.path"
local Vm = require "moonjar.vm"

local M = {}

---@class moonjar.ScriptEntry
---@field file string
---@field args string[]
---@field prompt? integer which call of `vm:repl`; without it, the first stop

local prompts = 0 -- the calls of vm:repl so far
local replaying ---@type { entry: moonjar.ScriptEntry, take_over: fun(vm: moonjar.Vm) }?

---@param vm moonjar.Vm
---@param entry? moonjar.ScriptEntry
---@return moonjar.Repl
local function open_prompt(vm, entry)
  local repl = require "moonjar.repl.session".new(entry)
  repl.scope:set("vm", vm)
  repl.is_guest = true
  local was_recorded = vm.history
  require "moonjar.repl".interact(repl)
  if vm.machine and vm.history and not was_recorded then vm.history:stop() end
  for _, point in ipairs(repl.points) do
    if point.hook then point.hook:remove() end
  end
  return repl
end

---What `vm:repl` does.
---@param vm moonjar.Vm
function M.prompt(vm)
  prompts = prompts + 1
  if replaying then return replaying.entry.prompt == prompts and replaying.take_over(vm) end
  local script = arg and arg[0] and arg[0]:find "%.lua$" and path.isfile(arg[0])
  open_prompt(vm, script and { file = path.abspath(arg[0]), args = { table.unpack(arg) }, prompt = prompts } or nil)
end

---`vm:run` passes every stop, so it is made to stop at the script's first breakpoint or, if it has none, at main.
---@param vm moonjar.Vm
---@param ... any what `vm:run` was given
local function run_to_first_stop(vm, ...)
  local has_breakpoint = require "pl.tablex".find_if(vm.hooks, function(hook) return hook.place end)
  local stop = Vm.start(vm, ...)
  if not has_breakpoint or stop.hook or stop.result then return end
  local _shortage <close> = vm:break_at_shortage()
  local _uncaught <close> = vm:break_at_uncaught()
  Vm.continue(vm)
end

---Makes the VMs that are opened from now on record every site, and call `at_stop` at the first stop of any of them.
---@param at_stop fun(vm: moonjar.Vm)
local function await_first_stop(at_stop)
  local debugging = require "moonjar.vm.debugging"
  local function arrive(vm)
    if debugging.on_open then
      debugging.on_open = nil
      vm.start, vm.run, vm.repl = nil, nil, nil
      at_stop(vm)
    end
    return vm.stop
  end
  function debugging.on_open(vm)
    vm:open_machine():record_sites "all"
    vm.repl = function() return (debugging.on_open and arrive or Vm.repl)(vm) end
    vm.start = function(...) return Vm.start(...) and arrive(vm) end
    vm.run = function(...)
      if vm.program or not debugging.on_open then return Vm.run(...) end
      run_to_first_stop(...)
      arrive(vm)
      return Vm.run(vm)
    end
  end
end

---Runs a script, and opens the prompt at its first stop.
---@param file string
---@param args string[]
---@return integer exit_code
function M.debug(file, args)
  local has_stopped = false
  await_first_stop(function(vm)
    has_stopped = true
    local repl = open_prompt(vm, { file = path.abspath(file), args = args })
    if repl.leaving ~= "detach" then os.exit(0, true) end
  end)
  local exit_code = require "moonjar.cli.script".run_file(file, args)
  if exit_code == 0 and not has_stopped then
    print(("%s ended without starting a program, so it never stopped."):format(file))
  end
  return exit_code
end

---@param entry moonjar.ScriptEntry
---@param session fun(variables: table)
function M.replay(entry, session)
  local file, finished = path.abspath(entry.file, caller.folder()), {}
  local function take_over(vm)
    local variables = require "moonjar.repl".variables()
    variables.vm = vm
    session(variables)
    error(finished)
  end
  local chunk = assert(loadfile(file, "t"))
  package.path = ("%s;%s/?.lua"):format(package.path, path.dirname(file))
  _G.arg, prompts, replaying = { [0] = file, table.unpack(entry.args) }, 0, { entry = entry, take_over = take_over }
  if not entry.prompt then await_first_stop(take_over) end
  local ok, problem = pcall(chunk, table.unpack(entry.args))
  replaying = nil
  if problem ~= finished then
    error(ok and entry.file .. " ended before it reached the session's place" or problem, 0)
  end
end

return M
