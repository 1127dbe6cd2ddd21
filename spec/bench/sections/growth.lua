local List = require "pl.List"
local measure = require "spec.bench.measure"

local KINDS = {
  { name = "classes loaded", word = "classes", count = 10000 },
  { name = "threads", word = "threads", count = 1000 },
  { name = "live objects", word = "objects", count = 1000000 },
  { name = "weak references", word = "weak", count = 300000 },
  { name = "interned strings", word = "interned", count = 300000 },
  { name = "direct buffers", word = "direct", count = 50000 },
  { name = "jar entries", word = "entries", count = 10000 },
}

---@type bench.Section
return {
  title = "Growth: median wall time for some number of things, and for ten times as many",
  columns = {
    { title = "count", format = "%.0f" }, { title = "time", format = "%.3f s" },
    { title = "ten times", format = "%.3f s" }, { title = "growth" },
  },
  cases = function()
    local program = measure.cases("spec/bench/growth")[1]
    return List(KINDS):map(function(kind) return { name = "growth/" .. kind.name, kind = kind, program = program } end)
  end,
  measure = function(case, options)
    local function time(count)
      local command = case.program.workspace:command(case.program, measure.moonjar)
      command[#command + 1] = case.kind.word
      command[#command + 1] = tostring(count)
      return measure.wall(command, options.runs)
    end
    local few, many = time(case.kind.count), time(10 * case.kind.count)
    return { case.kind.count, few, many, many / few }
  end,
}
