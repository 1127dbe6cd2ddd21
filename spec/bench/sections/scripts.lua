local dir = require "pl.dir"
local List = require "pl.List"
local measure = require "spec.bench.measure"
local path = require "pl.path"
local paths = require "spec.support.paths"

---@type bench.Section
return {
  title = "Lua scripts: median wall time, with their Java already compiled",
  columns = { { title = "moonjar", format = "%.2f s" } },
  cases = function()
    local folder = paths.root .. "/experiments/oom"
    local cases = List(path.isdir(folder) and dir.getfiles(folder, "*.lua") or {}):sort():map(function(file)
      return { name = "oom/" .. path.splitext(path.basename(file)), arguments = { file } }
    end)
    return cases:append { name = "a spec of 100 VMs", arguments = { "spec", paths.root .. "/spec/bench/cases.lua" } }
  end,
  measure = function(case, options)
    local folder = paths.root .. "/build/bench/scripts"
    assert(dir.makepath(folder))
    return { measure.wall({ cwd = folder, paths.moonjar, table.unpack(case.arguments) }, options.runs) }
  end,
}
