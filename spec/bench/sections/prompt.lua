local List = require "pl.List"
local measure = require "spec.bench.measure"
local paths = require "spec.support.paths"
local process = require "spec.support.process"

local LINES = { "step", "next", "stepi", "break java.<Tab>", "break Concurrent<Tab>", "print t<Tab>" }

---@type bench.Section
return {
  title = "The debugger: the time to its first prompt, and to an answer with 10,000 classes loaded",
  columns = { { title = "median", format = "%.1f ms" }, { title = "worst", format = "%.1f ms" } },
  cases = function()
    return List(LINES):map(function(line) return { name = line, line = line } end):insert(1, { name = "first prompt" })
  end,
  measure = function(case)
    if not case.line then
      -- With no input it leaves at the prompt, so this includes closing the VM.
      local command = { paths.moonjar, "debug", "-cp", "/usr/share/java/h2.jar", "Orders.java" }
      command.cwd = paths.root .. "/docs/tutorial"
      return { 1000 * measure.wall(command, 11) }
    end
    local outcome = process.check { paths.moonjar, paths.root .. "/spec/bench/prompt.lua", case.line }
    local median, worst = outcome.stderr:match "(%S+) (%S+)$"
    return { tonumber(median), tonumber(worst) }
  end,
}
