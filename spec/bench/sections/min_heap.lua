local List = require "pl.List"
local measure = require "spec.bench.measure"
local now = require "system".monotime
local paths = require "spec.support.paths"
local process = require "spec.support.process"

local FOLDER = paths.root .. "/spec/bench/exploring/"

---@class bench.Quest
---@field name string
---@field command fun(launcher: string[]): spec.Command

---@param name string
---@param ... string a main class in FOLDER, and its arguments
---@return bench.Quest
local function small_program(name, ...)
  local program = { ... }
  local function command(launcher)
    local classes = process.check { paths.moonjar, FOLDER .. "figures.lua", "classes" }.stdout:match "[^\n]*"
    return List(launcher):clone():extend { "-cp", classes }:extend(program)
  end
  return { name = "min_heap/" .. name, command = command }
end

---@param case bench.Case
---@return bench.Quest
local function real_program(case)
  local function command(launcher) return case.workspace:command(case, launcher) end
  return { name = case.name:gsub(".*/", "min_heap/"), command = command }
end

---@param command spec.Command
---@return number seconds
---@return spec.Outcome
local function timed(command)
  local start = now()
  local outcome = process.run(command)
  return now() - start, outcome
end

---@param quest bench.Quest
---@return number seconds
---@return integer megabytes
local function with_moonjar(quest)
  local seconds, outcome = timed(quest.command { paths.moonjar, FOLDER .. "min_heap.lua" })
  return seconds, assert(math.tointeger(tonumber(outcome.stdout)), outcome.stderr)
end

---Bisects -Xmx between 2 MB and 1 GB, in HotSpot's steps of 2 MB.
---@param quest bench.Quest
---@return number seconds
---@return integer megabytes
local function with_java(quest)
  local fails, passes, total = 0, 512, 0
  while passes - fails > 1 do
    local middle = (fails + passes) // 2
    local launcher = List(measure.default_java()):extend { "-XX:+UseSerialGC", ("-Xmx%dm"):format(2 * middle) }
    local seconds, outcome = timed(quest.command(launcher))
    if outcome.code == 0 then passes = middle else fails = middle end
    total = total + seconds
  end
  return total, 2 * passes
end

---@type bench.Section
return {
  title = "min_heap, beside bisecting -Xmx with default java: wall time, with every processor",
  columns = {
    { title = "moonjar", format = "%.2f s" }, { title = "finds", format = "%d MB" },
    { title = "java", format = "%.2f s" }, { title = "finds", format = "%d MB" }, { title = "vs java" },
  },
  cases = function()
    return measure.real_programs():map(real_program):extend {
      small_program("small", "Catalogue", "1", "5000"), small_program("growing", "Ledger", "140000"),
      small_program("thrashing", "Catalogue", "1", "400000"),
    }
  end,
  measure = function(quest, options)
    local found = {}
    local ours, theirs = measure.best({ with_moonjar, with_java }, options, function(search)
      local seconds
      seconds, found[search] = search(quest)
      return seconds
    end)
    return { ours, found[with_moonjar], theirs, found[with_java], theirs / ours }
  end,
}
