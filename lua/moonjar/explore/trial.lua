-- Whole runs of a program that are made only to see whether it completes. Each is a job (jobs.lua).
local caller = require "moonjar.caller"
local core = require "moonjar.core"
local options = require "moonjar.options"
local path = require "pl.path"
local setup = require "moonjar.setup"
local tablex = require "pl.tablex"

local M = {}

-- A trial hangs if it takes this many times the ticks of a run that went well, and at least so many.
local PATIENCE, LEAST_BUDGET = 20, 200000000

---@param file string
---@return string path that means the same in a job, as /dev/stdin does not
local function readable_again(file)
  local real = core.realpath(file)
  return real and path.attrib(real, "mode") ~= "named pipe" and real
    or caller.raise("stdin: %s can be read only once, and every trial needs it: give the input as text", file)
end

---Checks a script's options and compiles its Java, once for all trials. Output that would leave the VM is captured.
---@param given moonjar.Options
---@return moonjar.Options
function M.prepare(given)
  local checked = options.check(given)
  setup.plan(checked)
  if type(checked.stdin) == "table" then checked.stdin.file = readable_again(checked.stdin.file) end
  for _, stream in ipairs { "stdout", "stderr" } do
    if checked[stream] then checked[stream] = nil end
  end
  return checked
end

---@param prepared moonjar.Options
---@param changes table
---@return moonjar.Vm
function M.open(prepared, changes)
  setup.is_quiet = true
  return require "moonjar".new(tablex.union(prepared, changes))
end

---@param flag string
---@param patterns string[]
---@return boolean
function M.is_among(flag, patterns)
  return tablex.find_if(patterns, function(pattern) return flag:find(pattern) end) ~= nil
end

---In a replay the next job gets the VM that was packed, whatever it asks for. So a search that another release
---packed has to be told the limit that it is trying.
---@param _ string[] patterns of the flags that set the limit
---@return integer? bytes nil unless this is a replay
function M.packed_limit(_) return nil end

---@param result moonjar.Result
---@return boolean
function M.completes(result)
  return result.exit_code == 0 and not result.oom
end

---@param ticks integer of a run that went well
---@return integer budget past which a like run is taken to hang
function M.budget(ticks)
  return math.max(PATIENCE * ticks, LEAST_BUDGET)
end

return M
