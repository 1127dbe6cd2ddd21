local measure = require "spec.bench.measure"

return measure.cpu_section("Workloads", function() return measure.cases "spec/bench/workloads" end)
