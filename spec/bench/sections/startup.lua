local measure = require "spec.bench.measure"

---@type bench.Section
return {
  title = "Start-up: median wall time and peak resident memory, beside default java",
  columns = {
    { title = "moonjar", format = "%.1f ms" }, { title = "java", format = "%.1f ms" }, { title = "time" },
    { title = "moonjar", format = "%.1f MB" }, { title = "java", format = "%.1f MB" }, { title = "memory" },
  },
  cases = function() return measure.cases "spec/bench/startup" end,
  measure = function(case, options)
    local launchers = { measure.moonjar, measure.default_java() }
    local our_memory, memory = measure.best(launchers, options, function(launcher)
      return measure.usage(case, launcher).memory
    end)
    local our_time, time = measure.best(launchers, options, function(launcher)
      return 1000 * measure.wall(case.workspace:command(case, launcher), 7)
    end)
    return { our_time, time, time / our_time, our_memory, memory, memory / our_memory }
  end,
}
