local List = require "pl.List"
local measure = require "spec.bench.measure"

---@type bench.Section
return {
  title = "Collections: total pause time, from -Xlog:gc",
  columns = {
    { title = "moonjar", format = "%.1f ms" }, { title = "Serial", format = "%.1f ms" }, { title = "vs Serial" },
  },
  cases = function() return measure.cases "spec/bench/pauses" end,
  measure = function(case, options)
    local ours, serial = measure.best({ measure.moonjar, measure.interpreted_java(options) }, options, function(vm)
      local total = 0
      for pause in measure.usage(case, List(vm):clone():append "-Xlog:gc").log:gmatch "Pause [^\n]* ([%d.]+)ms" do
        total = total + tonumber(pause)
      end
      if total == 0 then error(vm[1] .. " logged no pause", 0) end
      return total
    end)
    return { ours, serial, serial / ours }
  end,
}
