-- moonjar debug: the prompt, with a program, a script or neither.
local cli = require "moonjar.cli"

local M = {}

---@param args string[]
---@param command moonjar.Command
---@return integer exit_code
function M.main(args, command)
  if args[1] and args[1]:find "^[^-].*%.lua$" then
    return require "moonjar.repl.scripts".debug(args[1], table.move(args, 2, #args, 1, {}))
  end
  local repl = require "moonjar.repl.session".new()
  if args[1] then
    local launch, exit_code = require "moonjar.cli.java".read(args, command)
    if not launch then return exit_code or 1 end
    local launches = require "moonjar.repl.launch"
    local started, problem = pcall(function() launches.start(repl, launches.describe(launch)) end)
    if not started then return cli.fail("%s", (tostring(problem):gsub("^prompt:%d+: ", ""))) end
  else
    repl:say("moonjar %s, with no program. start JAVA-ARGS starts one; moonjar --help lists the other ways to run.",
      require "moonjar.core".version)
  end
  if repl.console.interactive then repl:say_in("faint", "Type help for the commands, or any Lua.") end
  require "moonjar.repl".interact(repl)
  local vm = repl.scope:vm()
  return repl.leaving == "detach" and vm and vm.program and (vm:run().exit_code or 1) or 0
end

return M
