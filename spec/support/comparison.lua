-- Runs a fixture on moonjar and says how that differs from HotSpot.
local List = require "pl.List"
local paths = require "spec.support.paths"
local process = require "spec.support.process"
local stringx = require "pl.stringx"
local utils = require "pl.utils"

local M = {}

local DEFAULT_STRESS_INTERVAL = 211 -- prime, so that collections do not keep step with a loop
local FIXED_FOLDER = "/moonjar/work" -- what a script's VM calls its working folder
local MOST_DIFF_LINES = 60

---@param stream string
---@param expected string
---@param actual string
---@param prefix string where to keep the two texts
---@return string
local function diff(stream, expected, actual, prefix)
  local java_file, moonjar_file = prefix .. ".java." .. stream, prefix .. ".moonjar." .. stream
  assert(utils.writefile(java_file, expected, true))
  assert(utils.writefile(moonjar_file, actual, true))
  local lines = stringx.splitlines(process.run { "diff", "--text", "--unified=1", java_file, moonjar_file }.stdout)
  if #lines > MOST_DIFF_LINES then
    lines = lines:slice(1, MOST_DIFF_LINES):append(("... and %d more lines"):format(#lines - MOST_DIFF_LINES))
  end
  return lines:concat "\n"
end

---@param workspace spec.Workspace
---@param fixture spec.Fixture
---@param launcher string[]
---@param timeout number
---@return string? differences
local function compare(workspace, fixture, launcher, timeout)
  local expected = workspace:expected(fixture)
  local command = workspace:command(fixture, launcher)
  command.timeout = tonumber(os.getenv "MOONJAR_TIMEOUT") or timeout
  local actual = process.run(command)
  local report = List()
  if actual.code ~= expected.code then
    report:append(actual.code == 124 and ("still running after %s seconds"):format(command.timeout)
      or ("exit code %d, but java's is %d"):format(actual.code, expected.code))
  end
  for _, stream in ipairs { "stderr", "stdout" } do
    actual[stream] = stringx.replace(actual[stream], FIXED_FOLDER, command.cwd)
    if actual[stream] ~= expected[stream] then
      report:append(diff(stream, expected[stream], actual[stream], workspace:path(fixture, "last")))
    end
  end
  if #report == 0 then return nil end
  return report:append(("to repeat: cd %s && %s"):format(utils.quote_arg(command.cwd), process.line(command)))
    :concat "\n"
end

---Compares the optimised build with HotSpot.
---@param workspace spec.Workspace
---@param fixture spec.Fixture
---@return string? differences nil if there are none
function M.plain(workspace, fixture)
  return compare(workspace, fixture, { paths.moonjar, "run" }, 120)
end

---Compares a script's VM with HotSpot.
---@param workspace spec.Workspace
---@param fixture spec.Fixture
---@return string? differences nil if there are none
function M.scripted(workspace, fixture)
  return compare(workspace, fixture, { paths.moonjar, paths.root .. "/spec/support/as_script.lua" }, 120)
end

---Compares the sanitized build, collecting at every Nth allocation. MOONJAR_STRESS_FACTOR divides N.
---A fixture that has opted out of the collections still runs under the sanitizers.
---@param workspace spec.Workspace
---@param fixture spec.Fixture
---@return string? differences nil if there are none
function M.stressed(workspace, fixture)
  local factor = tonumber(os.getenv "MOONJAR_STRESS_FACTOR") or 1
  local launcher = { paths.sanitized, "run" }
  if fixture.stress ~= false then
    launcher[3] = ("-XX:GCStressInterval=%d"):format(math.ceil((fixture.stress or DEFAULT_STRESS_INTERVAL) / factor))
  end
  return compare(workspace, fixture, launcher, 300 * factor)
end

return M
