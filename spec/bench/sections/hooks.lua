local paths = require "spec.support.paths"
local process = require "spec.support.process"

---@type bench.Section
return {
  title = "Hooks: a million calls of a small method, and work that no hook applies to",
  columns = { { title = "result", format = "%.2f" } },
  cases = function()
    return {
      { name = "breakpoint, M hits/s", measured = "breakpoint" },
      { name = "field_write, M events/s", measured = "field_write" },
      { name = "vm:call, k calls/s", measured = "call" },
      { name = "hooks elsewhere, % slower", measured = "elsewhere" },
      { name = "after vm:start, % slower", measured = "started" },
    }
  end,
  measure = function(case, options)
    local script = paths.root .. "/spec/bench/hooks.lua"
    local outcome = process.run { paths.moonjar, script, case.measured, tostring(options.runs) }
    return { tonumber(outcome.stdout) or error(outcome.stderr, 0) }
  end,
}
