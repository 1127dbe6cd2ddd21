local now = require "system".monotime
local paths = require "spec.support.paths"
local process = require "spec.support.process"

local FIGURES = paths.root .. "/spec/bench/exploring/figures.lua"

---@param ... string
---@return string ... what figures.lua printed
local function figure(...)
  local command = { timeout = 600, paths.moonjar, FIGURES, ... }
  return require "pl.utils".splitv(process.check(command).stdout, "[\t\n]")
end

---Bisects -Xmx between 2 MB and 1 GB with default java, in HotSpot's steps of 2 MB.
---@param program string[] a main class and its arguments
---@return number seconds
local function bisect_with_java(program)
  local classes, fails, passes, start = figure("classes"), 0, 512, now()
  while passes - fails > 1 do
    local middle = (fails + passes) // 2
    local outcome = process.run {
      paths.jdk() .. "/bin/java", "-XX:+UseSerialGC", ("-Xmx%dm"):format(2 * middle),
      "-cp", classes, table.unpack(program),
    }
    if outcome.code == 0 then passes = middle else fails = middle end
  end
  return now() - start
end

---@param program string[]
---@return fun(): number, number
local function min_heap(program)
  return function()
    return bisect_with_java(program) / tonumber((figure("min_heap", table.unpack(program)))), 5
  end
end

local CASES = {
  { name = "sweep, trials a second", measure = function() return tonumber((figure("sweep"))), 500 end },
  { name = "min_heap 2 MB, x java", measure = min_heap({ "Catalogue", "1", "5000" }) },
  { name = "min_heap 42 MB, x java", measure = min_heap({ "Ledger", "140000" }) },
  { name = "min_heap thrashing, x java", measure = min_heap({ "Catalogue", "1", "400000" }) },
  { name = "reverse-step, ms", measure = function() return tonumber((figure("reverse_step", "60"))), 100 end },
  { name = "checkpoints, MB", measure = function() return tonumber((figure("checkpoints", "20"))), 512 end },
}

---@type bench.Section
return {
  title = "Exploring: wall time. The sweep has one job, and min_heap every processor, as java has",
  columns = { { title = "moonjar", format = "%.1f" }, { title = "goal", format = "%.0f" } },
  cases = function() return CASES end,
  measure = function(case) return { case.measure() } end,
}
