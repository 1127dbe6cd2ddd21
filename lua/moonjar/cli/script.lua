-- Runs a Lua script, and shows its error as the script's lines, with none of ours or of a library's.
local caller = require "moonjar.caller"
local cli = require "moonjar.cli"

local M = {}

local MOST_CALLERS = 10

---@param problem any
---@return string
local function describe(problem)
  local message, positions = tostring(problem), {}
  for level = 2, 200 do
    local info = debug.getinfo(level, "Sl")
    if not info then break end
    if caller.is_script(info) then
      positions[#positions + 1] = ("%s:%d"):format(info.short_src, info.currentline)
    end
  end
  -- A table, or what `assert` raises, has no position of its own.
  if positions[1] and not message:find "^[^\n]-:%d+: " then message = positions[1] .. ": " .. message end
  for i = 2, math.min(#positions, MOST_CALLERS + 1) do
    message = ("%s\n  called from %s"):format(message, positions[i])
  end
  return message
end

---Runs a loaded script as `lua` would, with its arguments in `arg` and in `...`.
---@param chunk function
---@param name string
---@param args string[]
---@return integer exit_code
function M.run(chunk, name, args)
  _G.arg = table.move(args, 1, #args, 1, { [0] = name })
  local ok, message = xpcall(chunk, describe, table.unpack(args))
  local journal = require "moonjar.journal".current
  if journal and not ok then journal.problem = message end
  return ok and 0 or cli.fail("%s", message)
end

---Runs a script, which can `require` the modules in its folder.
---@param file string
---@param args string[]
---@return integer exit_code
function M.run_file(file, args)
  local chunk, problem = loadfile(file, "t")
  if not chunk then return cli.fail("%s", problem) end
  package.path = ("%s;%s?.lua"):format(package.path, file:match "^.*/" or "./")
  return M.run(chunk, file, args)
end

return M
