-- moonjar pack: runs a script once, and puts all that the run took in into one file.
local argparse = require "argparse"
local cli = require "moonjar.cli"
local core = require "moonjar.core"
local format = require "moonjar.pack.format"
local jdks = require "moonjar.jdk"
local path = require "pl.path"
local size = require "moonjar.size"
local tablex = require "pl.tablex"
local tapes = require "moonjar.pack.tape"
local utils = require "pl.utils"
local words = require "moonjar.words"

local M = {}

---@param zip string as the user named it
---@param bytes integer
---@param runs table<string, moonjar.RunNote>
---@param exit_code integer the script's
local function announce(zip, bytes, runs, exit_code)
  for name, run in tablex.sort(runs) do
    if run.outside then cli.fail("VM %s took in %s, so its replay may differ", name, run.outside) end
  end
  print(("Packed %s into %s (%s)%s. Repeat it with: moonjar replay %s"):format(words.count(tablex.size(runs), "run"),
    zip, size.format(bytes), exit_code == 0 and "" or ", with the script's failure", utils.quote_arg(zip)))
end

---@param args string[]
---@param command moonjar.Command
---@return integer exit_code
function M.main(args, command)
  local parser = argparse("moonjar pack", command.summary .. ". The script runs once, and may fail.")
  parser:argument("script", "A Lua file.")
  parser:argument("args", "Its arguments, after -- if they start with a dash."):args "*"
  parser:option("-o --output", "The pack. By default it is named after the script."):argname "F.zip"
  local chosen = parser:parse(args)
  local zip = chosen.output or path.splitext(path.basename(chosen.script)) .. ".zip"
  local script, cwd, target = core.realpath(chosen.script), path.currentdir(), path.abspath(zip)
  if not cwd then return cli.fail "cannot find the current folder" end
  if not zip:find "%.zip$" then return cli.fail("-o: expected a name that ends in .zip, not %q", zip) end
  if not path.isdir(path.dirname(target)) then return cli.fail("-o: %s is not a folder", path.dirname(target)) end
  if not script then return cli.fail("%s does not exist", chosen.script) end
  local loaded, unloaded = loadfile(script, "t")
  if not loaded then return cli.fail("%s", unloaded) end
  local jdk, no_jdk = jdks.find()
  if not jdk then return cli.fail("%s", no_jdk) end
  local tape <close>, no_tape = tapes.new()
  if not tape then return cli.fail("%s", no_tape) end

  local kept, unkept = pcall(tape.keep, tape, script)
  if not kept then return cli.fail("%s", unkept) end
  tape:record { path.dirname(script), cwd }
  return tape:run(chosen.script, chosen.args, function(exit_code)
    local runs = tape:runs "runs"
    if not next(runs) then return cli.fail("%s made no VM, so there is nothing to pack", chosen.script) end
    require "pl.dir".makepath(tape.root .. "/files" .. cwd)
    local manifest = {
      versions = format.versions(jdk), script = script, cwd = cwd, args = chosen.args, exit_code = exit_code,
    }
    local written, problem = format.write(target, tape.root, manifest --[[@as moonjar.Manifest]])
    if not written then return cli.fail("cannot write %s: %s", zip, problem) end
    announce(zip, path.getsize(target), runs, exit_code)
    return 0
  end)
end

return M
