local now = require "system".monotime
local paths = require "spec.support.paths"
local process = require "spec.support.process"

local FIGURES = paths.root .. "/spec/bench/exploring/figures.lua"

---@param ... string
---@return string ... what figures.lua printed, on one processor
local function figure(...)
  local command = { timeout = 600, paths.moonjar, "--jobs", "1", FIGURES, ... }
  return require "pl.utils".splitv(process.check(command).stdout, "[\t\n]")
end

---Bisects -Xmx between 2 MB and 1 GB with default java, in HotSpot's steps of 2 MB.
---@param entries string
---@return number seconds
local function bisect_with_java(entries)
  local classes, fails, passes, start = figure "classes", 0, 512, now()
  while passes - fails > 1 do
    local middle = (fails + passes) // 2
    local outcome = process.run {
      paths.jdk() .. "/bin/java", "-XX:+UseSerialGC", ("-Xmx%dm"):format(2 * middle),
      "-cp", classes, "Catalogue", "1", entries,
    }
    if outcome.code == 0 then passes = middle else fails = middle end
  end
  return now() - start
end

---@param entries string
---@return fun(): number, number
local function min_heap(entries)
  return function() return bisect_with_java(entries) / tonumber((figure("min_heap", entries))), 5 end
end

local CASES = {
  { name = "sweep, trials a second", measure = function() return tonumber((figure "sweep")), 500 end },
  { name = "min_heap 2 MB, x java", measure = min_heap "5000" },
  { name = "min_heap 12 MB, x java", measure = min_heap "400000" },
  { name = "reverse-step, ms", measure = function() return tonumber((figure("reverse_step", "60"))), 100 end },
  { name = "checkpoints, MB", measure = function() return tonumber((figure("checkpoints", "20"))), 512 end },
}

---@type bench.Section
return {
  title = "Exploring: wall time on one processor, with a 64 MB heap for the sweep and for a minute's recorded run",
  columns = { { title = "moonjar", format = "%.1f" }, { title = "goal", format = "%.0f" } },
  cases = function() return CASES end,
  measure = function(case) return { case.measure() } end,
}
