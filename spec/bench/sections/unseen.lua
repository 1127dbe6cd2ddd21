local measure = require "spec.bench.measure"

-- These were written after the tuning. Keep them so: if one is ever profiled, move it to the workloads.
return measure.cpu_section("Workloads that nothing was tuned to", function()
  return measure.cases "spec/bench/unseen"
end)
