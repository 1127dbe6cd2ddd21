local paths = require "spec.support.paths"
local process = require "spec.support.process"

local FIGURES = paths.root .. "/spec/bench/exploring/figures.lua"

---@param ... string
---@return string ... what figures.lua printed
local function figure(...)
  local command = { timeout = 600, paths.moonjar, FIGURES, ... }
  return require "pl.utils".splitv(process.check(command).stdout, "[\t\n]")
end

local CASES = {
  { name = "sweep, trials a second", measure = function() return tonumber((figure("sweep"))), 500 end },
  { name = "reverse-step, ms", measure = function() return tonumber((figure("reverse_step", "60"))), 100 end },
  { name = "checkpoints, MB", measure = function() return tonumber((figure("checkpoints", "20"))), 512 end },
}

---@type bench.Section
return {
  title = "Exploring: wall time. The sweep has one job",
  columns = { { title = "moonjar", format = "%.1f" }, { title = "goal", format = "%.0f" } },
  cases = function() return CASES end,
  measure = function(case) return { case.measure() } end,
}
