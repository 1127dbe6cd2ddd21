local measure = require "spec.bench.measure"

return measure.cpu_section("Real programs", measure.real_programs)
