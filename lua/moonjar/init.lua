-- moonjar: a JVM that Lua can run, limit and look into. docs/lua.md is the reference.
local caller = require "moonjar.caller"
local core = require "moonjar.core"
local options = require "moonjar.options"
local setup = require "moonjar.setup"
local size = require "moonjar.size"
local Vm = require "moonjar.vm"

local moonjar = { version = core.version }

---Makes a VM, which has not run yet.
---@param given? moonjar.Options
---@return moonjar.Vm
function moonjar.new(given)
  local checked = options.check(given == nil and {} or given)
  local vm, problem = Vm.open(setup.plan(checked), checked)
  if not vm then caller.raise("the VM could not start: %s", problem) end
  return vm --[[@as moonjar.Vm]]
end

---Compiles Java apart from any VM, as for a plug-in that a program loads itself.
---@param java string|string[] source text or paths of .java files
---@param given? moonjar.Options of which `classpath` and `flags` count
---@return string folder of the classes, which is shared and must not be changed
function moonjar.compile(java, given)
  local checked = options.check(given == nil and {} or given)
  checked.java = options.check { java = java or false }.java
  if #checked.java == 0 then caller.raise "java: the list of sources is empty" end
  local folder = setup.compile(checked)
  return folder
end

---The class path of a Maven, Gradle or plain Java project: its classes, tests and dependencies. The project is built
---first if it has changed.
---@param folder string a relative one starts at the script's folder
---@return string[] classpath
function moonjar.project(folder)
  if type(folder) ~= "string" then caller.raise("expected the project's folder, not %s", caller.show(folder)) end
  local classpath, problem = require "moonjar.project".classpath(require "pl.path".abspath(folder, caller.folder()))
  return classpath or caller.raise("%s", problem) --[[@as string[] ]]
end

---The smallest heap, to HotSpot's step of 2 MB, in which a program completes. `heap` is the largest to try: 1g by
---default. The trials print nothing, and change only private copies of files.
---@param given moonjar.Options
---@param main? string
---@param ... string|number its arguments
---@return integer? bytes nil if it never completes
---@return integer|string live the most that full collections found live, or why it never completes
---@return moonjar.Result result of the run with that heap
function moonjar.min_heap(given, main, ...)
  return moonjar.min_limit("heap", given, main, ...)
end

---As min_heap, for the limit on any area: `heap`, `metaspace`, `direct` or `stack` in bytes, `ram` in bytes for
---"native", or a number of threads.
---@param area moonjar.Area
---@param given moonjar.Options
---@param main? string
---@param ... string|number its arguments
---@return integer? limit nil if it never completes
---@return integer|string peak the most that was in use, or why it never completes
---@return moonjar.Result result of the run with that limit
function moonjar.min_limit(area, given, main, ...)
  return require "moonjar.explore.least".find(area, given, main, ...)
end

---Runs a program under many schedules and collection timings. Returns the first seed with which it does not
---complete, and that run's result, or nil. `moonjar.new` with that seed repeats it.
---@param given moonjar.Options
---@param main? string
---@param search? moonjar.Search
---@return integer? seed
---@return moonjar.Result? result
function moonjar.search(given, main, search)
  return require "moonjar.explore.search".search(given, main, search or {})
end

---Reads a size.
---@param value moonjar.Size
---@return integer bytes
function moonjar.bytes(value)
  local bytes, problem = size.parse(value)
  if not bytes then caller.raise("%s", problem) end
  return bytes --[[@as integer]]
end

---Writes a size for people, as in "19.4 MB".
---@param value moonjar.Size
---@return string
function moonjar.format_bytes(value)
  return size.format(math.type(value) == "integer" and value --[[@as integer]] or moonjar.bytes(value))
end

---@param letter string
---@return fun(value: number|string): moonjar.Typed
local function typed(letter)
  return function(value) return require "moonjar.vm.convert".typed(letter, value) end
end

---These give a number one of Java's types, to choose an overload or a box. A char may also be one character of text.
moonjar.byte, moonjar.short, moonjar.char, moonjar.int = typed "B", typed "S", typed "C", typed "I"
moonjar.long, moonjar.float, moonjar.double = typed "J", typed "F", typed "D"

---Prints rows in columns.
---@param rows table[] records, which get a heading, or lists
---@param columns? any[] the keys to show, in order; by default all of them
function moonjar.table(rows, columns)
  require "moonjar.results".table(rows, columns)
end

---Prints a plot: bars for a few values or for labels of text, and otherwise marks against two axes.
---@param plot moonjar.Plot
function moonjar.plot(plot)
  require "moonjar.results".plot(plot)
end

---Writes rows as a CSV file. Text that a spreadsheet would take for a formula gets an apostrophe before it.
---@param path string a relative one starts at the script's folder
---@param rows table[] records, which get a heading, or lists
---@param columns? any[] the keys to write, in order; by default all of them
function moonjar.csv(path, rows, columns)
  require "moonjar.results".csv(path, rows, columns)
end

---Adds a command to the prompt.
---@param command moonjar.ReplCommand
function moonjar.command(command)
  require "moonjar.repl.commands".add(command)
end

return moonjar
