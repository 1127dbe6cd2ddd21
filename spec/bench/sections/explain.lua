local List = require "pl.List"
local measure = require "spec.bench.measure"
local paths = require "spec.support.paths"

---@type bench.Section
return {
  title = "moonjar explain beside moonjar run: CPU time of the whole process",
  columns = { { title = "run", format = "%.2f s" }, { title = "explain", format = "%.2f s" }, { title = "vs run" } },
  cases = function() return List(measure.cases "spec/bench/pauses"):extend(measure.cases "spec/bench/unseen") end,
  measure = function(case, options)
    local run, explain = measure.best({ measure.moonjar, { paths.moonjar, "explain" } }, options, function(launcher)
      return measure.usage(case, launcher).cpu
    end)
    return { run, explain, run / explain }
  end,
}
