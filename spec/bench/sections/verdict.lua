local paths = require "spec.support.paths"
local process = require "spec.support.process"

---@type bench.Section
return {
  title = "The verdict on a large heap: CPU time, and the memory that it takes",
  columns = {
    { title = "time", format = "%.2f s" }, { title = "extra", format = "%.0f MB" },
    { title = "live", format = "%.0f MB" },
  },
  cases = function()
    local cases = {}
    for _, shape in ipairs { "map", "tangle" } do
      for _, millions in ipairs { 2, 10 } do
        cases[#cases + 1] = { name = ("%s, %d M objects"):format(shape, millions), shape = shape, millions = millions }
      end
    end
    return cases
  end,
  measure = function(case)
    local script = paths.root .. "/spec/bench/verdict.lua"
    local outcome = process.check { paths.moonjar, script, case.shape, case.millions .. "000000" }
    return require "pl.stringx".split(outcome.stdout):map(tonumber)
  end,
}
