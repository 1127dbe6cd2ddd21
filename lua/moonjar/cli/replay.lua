-- moonjar replay: repeats a packed run in a scratch folder, and says whether it went the same way.
local argparse = require "argparse"
local cli = require "moonjar.cli"
local format = require "moonjar.pack.format"
local jdks = require "moonjar.jdk"
local List = require "pl.List"
local path = require "pl.path"
local show = require "moonjar.caller".show
local stringx = require "pl.stringx"
local tablex = require "pl.tablex"
local tapes = require "moonjar.pack.tape"

local M = {}

local MOST_DIFFERENCES = 20

---@param differences table a List
---@param what string
---@param packed any
---@param replayed any
local function compare(differences, what, packed, replayed)
  if packed == replayed then return end
  differences:append(("%s was %s, and is now %s"):format(what, show(packed), show(replayed)))
end

---@param differences table a List
---@param name string
---@param packed? moonjar.RunNote
---@param replayed? moonjar.RunNote
local function compare_runs(differences, name, packed, replayed)
  if not packed or not replayed then
    differences:append(("VM %s %s"):format(name, packed and "was not made this time" or "was not in the packed run"))
    return
  end
  local before = #differences
  for _, field in ipairs { "fingerprint", "ticks", "outcome", "exit_code" } do
    compare(differences, ("VM %s: %s"):format(name, field), packed[field], replayed[field])
  end
  for _, stream in ipairs { "stdout", "stderr" } do
    local was, now, line = stringx.splitlines(packed[stream] or ""), stringx.splitlines(replayed[stream]), 1
    while was[line] and was[line] == now[line] do line = line + 1 end
    compare(differences, ("VM %s: line %d of %s"):format(name, line, stream), was[line], now[line])
  end
  local outside = packed.outside or replayed.outside
  if outside and #differences > before then
    differences:append(("VM %s took in %s, which a pack cannot hold"):format(name, outside))
  end
end

---Says whether the replay went as the packed run did.
---@param tape moonjar.Tape
---@param manifest moonjar.Manifest
---@param jdk moonjar.Jdk
---@param exit_code integer the script's
---@return integer exit_code
local function judge(tape, manifest, jdk, exit_code)
  local packed, replayed, differences = tape:runs "runs", tape:runs "replayed", List()
  for name in tablex.sort(tablex.union(packed, replayed)) do
    compare_runs(differences, name, packed[name], replayed[name])
  end
  compare(differences, "the script's exit code", manifest.exit_code, exit_code)
  if #differences == 0 then
    local _, first = tablex.sort(packed)()
    local count = tablex.size(packed)
    print(count == 1 and ("The fingerprint matched: %s."):format(first.fingerprint)
      or ("The fingerprint matched in all %d runs."):format(count))
    return 0
  end
  differences = differences:slice(1, MOST_DIFFERENCES)
  for name, version in tablex.sort(format.versions(jdk)) do
    compare(differences, "the version of " .. name, manifest.versions[name], version)
  end
  return cli.fail("the replay differs from the packed run:\n  %s", differences:concat "\n  ")
end

---@param args string[]
---@param command moonjar.Command
---@return integer exit_code
function M.main(args, command)
  local parser = argparse("moonjar replay", command.summary .. ". Trust a pack as you would a script.")
  parser:argument("pack", "A file that moonjar pack wrote.")
  local zip = parser:parse(args).pack
  local jdk, no_jdk = jdks.find()
  if not jdk then return cli.fail("%s", no_jdk) end
  local tape <close>, no_tape = tapes.new()
  if not tape then return cli.fail("%s", no_tape) end
  local manifest, problem, is_sound = format.read(zip, tape.root)
  if is_sound then return cli.fail("cannot unpack %s: %s", zip, problem) end
  if not manifest then return cli.fail("%s is damaged, or is not a pack that can be replayed: %s", zip, problem) end

  local files = tape.root .. "/files"
  path.chdir(files .. manifest.cwd)
  tape:play(jdk.home)
  return tape:run(path.relpath(files .. manifest.script), manifest.args, function(exit_code)
    return judge(tape, manifest, jdk, exit_code)
  end)
end

return M
