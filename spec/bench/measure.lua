-- What the sections measure with. Every Java program's answer is checked against HotSpot's.
local fixture = require "spec.support.fixture"
local json = require "dkjson"
local List = require "pl.List"
local path = require "pl.path"
local paths = require "spec.support.paths"
local process = require "spec.support.process"
local Set = require "pl.Set"
local utils = require "pl.utils"
local Workspace = require "spec.support.workspace"

local M = {}

---@class bench.Case: spec.Fixture
---@field workspace spec.Workspace

---@class bench.Usage
---@field cpu number seconds, user and system, of all threads
---@field memory number peak resident megabytes
---@field log string the lines that -Xlog printed

M.moonjar = { paths.moonjar, "run" }

---java as it comes, with its compilers.
---@return string[]
function M.default_java()
  return { paths.jdk() .. "/bin/java" }
end

---java -Xint, with the serial collector.
---@param options bench.Options
---@return string[]
function M.interpreted_java(options)
  local launcher = paths.oracle()
  launcher[1] = options.java or launcher[1]
  return launcher
end

---The Java programs in a folder, which are written as fixtures are.
---@param folder string from the project's root
---@return bench.Case[]
function M.cases(folder)
  local cases = fixture.find(folder) --[[@as bench.Case[] ]]
  local workspace = Workspace.new("build/bench", cases)
  for _, case in ipairs(cases) do case.workspace = workspace end
  return cases
end

---@return table cases a List of the real programs that are timed
function M.real_programs()
  local chosen = Set { "programs/Groovy", "programs/H2", "programs/Jackson", "programs/Javac", "programs/Lucene" }
  return List(M.cases "spec/programs"):filter(function(case) return chosen[case.name] end)
end

---Runs a command under a tool that writes its report to a file.
---@param command spec.Command
---@param tool fun(report: string): string[] the words that go before the command
---@return spec.Outcome
---@return string report
local function under(command, tool)
  local report = path.tmpname()
  local wrapped = { cwd = command.cwd, env = command.env, stdin = command.stdin, timeout = 600 }
  for _, word in ipairs(tool(report)) do wrapped[#wrapped + 1] = word end
  local outcome = process.run(wrapped)
  local text = assert(utils.readfile(report))
  os.remove(report)
  return outcome, text
end

---Runs a case once.
---@param case bench.Case
---@param launcher string[]
---@return bench.Usage
function M.usage(case, launcher)
  local expected = case.workspace:expected(case)
  local command = case.workspace:command(case, launcher)
  local outcome, report = under(command, function(file)
    return { "time", "--quiet", "--format=%U %S %M", "--output=" .. file, table.unpack(command) }
  end)
  local log = List()
  local answer = outcome.stdout:gsub("%[[%d.]+s%]%[[^\n]*\n", function(line)
    log:append(line)
    return ""
  end)
  if launcher[2] == "explain" then answer = answer:gsub("\nNo shortage.*", "") end
  if outcome.code ~= expected.code or answer ~= expected.stdout then
    error(("%s exits with %d after printing\n%s%sbut the answer is\n%s"):format(
      launcher[1], outcome.code, answer, outcome.stderr, expected.stdout), 0)
  end
  local user, system, kilobytes = report:match "(%S+) (%S+) (%S+)"
  return { cpu = tonumber(user) + tonumber(system), memory = tonumber(kilobytes) / 1024, log = log:concat() }
end

---The least that each launcher scores. They take turns, so that a change in the machine's load touches all alike.
---@generic T
---@param launchers T[]
---@param options bench.Options
---@param score fun(launcher: T): number
---@return number ...
function M.best(launchers, options, score)
  local best = {}
  for _ = 1, options.runs do
    for i, launcher in ipairs(launchers) do best[i] = math.min(best[i] or math.huge, score(launcher)) end
  end
  return table.unpack(best)
end

---The median wall time of a short command, which has to succeed, once caches are warm.
---@param command spec.Command
---@param runs integer
---@return number seconds
function M.wall(command, runs)
  local outcome, report = under(command, function(file)
    return { "hyperfine", "--shell=none", "--warmup=1", "--runs=" .. runs, "--export-json=" .. file,
      utils.quote_arg { table.unpack(command) } }
  end)
  if outcome.code ~= 0 then error(outcome.stderr, 0) end
  return json.decode(report).results[1].median
end

---A section that compares CPU time with java -Xint and with default java.
---@param title string
---@param cases fun(): bench.Case[]
---@return bench.Section
function M.cpu_section(title, cases)
  return {
    title = title .. ": CPU time of the whole process",
    columns = {
      { title = "moonjar", format = "%.2f s" }, { title = "java -Xint", format = "%.2f s" },
      { title = "java", format = "%.2f s" }, { title = "vs -Xint" }, { title = "vs java" },
    },
    cases = cases,
    measure = function(case, options)
      local ours, interpreted, compiled = M.best({ M.moonjar, M.interpreted_java(options), M.default_java() }, options,
        function(launcher) return M.usage(case, launcher).cpu end)
      return { ours, interpreted, compiled, interpreted / ours, compiled / ours }
    end,
  }
end

return M
