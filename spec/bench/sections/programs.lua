local List = require "pl.List"
local measure = require "spec.bench.measure"
local Set = require "pl.Set"

local CHOSEN = Set { "programs/Groovy", "programs/H2", "programs/Jackson", "programs/Javac", "programs/Lucene" }

return measure.cpu_section("Real programs", function()
  return List(measure.cases "spec/programs"):filter(function(case) return CHOSEN[case.name] end)
end)
