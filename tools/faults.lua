-- Plants each fault of spec/robustness/faults.lua in a copy of the project, and fails unless a spec catches it.
-- Usage: lua5.4 tools/faults.lua COPY [WORDS], where WORDS picks the faults with them in their name or part's.
local List = require "pl.List"
local process = require "spec.support.process"
local stringx = require "pl.stringx"
local utils = require "pl.utils"

local copy, words = arg[1], arg[2] or ""
local PATIENCE = 3600
-- A fault may make the VM spin. That is told by CPU time, so that a busy machine does not pass for it.
local CAPPED = 'ulimit -t 60; exec build/moonjar spec --no-keep-going --output=TAP "$@"'

---Builds the copy and runs specs on it.
---@param specs string[][] the arguments of each run of busted
---@return string? failure the first
local function first_failure(specs)
  process.check { "ninja", "-C", copy .. "/build", "moonjar", timeout = PATIENCE }
  for _, arguments in ipairs(specs) do
    local command = { "sh", "-c", CAPPED, "sh", table.unpack(arguments) }
    command.cwd, command.timeout = copy, PATIENCE
    local outcome = process.run(command)
    if outcome.code ~= 0 then
      return outcome.stdout:match "not ok %d+ %- ([^\n]*)" or ("%s, with exit code %d"):format(command[5], outcome.code)
    end
    assert(outcome.stdout:find "ok 1 ", "no spec is chosen by " .. table.concat(arguments, " "))
  end
end

---@param fault string[] its name, the file, the right text and the wrong one
---@param specs string[][]
---@return boolean is_caught
local function try(fault, specs)
  local name, file, right, wrong = table.unpack(fault)
  local text = assert(utils.readfile(file))
  if stringx.count(text, right) ~= 1 then
    print(("STALE     %s\n          %s must hold this once: %s"):format(name, file, right))
    return false
  end
  assert(utils.writefile(copy .. "/" .. file, stringx.replace(text, right, wrong)))
  local failure = first_failure(specs)
  assert(utils.writefile(copy .. "/" .. file, text))
  print(failure and ("caught    %s\n          by %s"):format(name, failure) or "SURVIVED  " .. name)
  return failure ~= nil
end

io.stdout:setvbuf "line"
local tried, caught = 0, 0
for _, part in ipairs(require "spec.robustness.faults") do
  local function is_chosen(fault) return (part.name .. fault[1]):find(words, 1, true) end
  local faults = List { table.unpack(part) }:filter(is_chosen)
  local failure = #faults > 0 and first_failure(part.specs)
  if failure then utils.quit(1, "With no fault planted, this fails: %s", failure) end
  for _, fault in ipairs(faults) do
    tried = tried + 1
    if try(fault, part.specs) then caught = caught + 1 end
  end
end
print(("%d of %d faults caught"):format(caught, tried))
os.exit(tried > 0 and caught == tried)
