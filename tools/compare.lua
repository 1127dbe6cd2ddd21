-- ./dev compare: runs chosen fixtures without busted, and shows each difference from HotSpot.
local argparse = require "argparse"
local comparison = require "spec.support.comparison"
local fixture = require "spec.support.fixture"
local List = require "pl.List"
local Workspace = require "spec.support.workspace"

local parser = argparse("./dev compare", "Runs fixtures on java and on moonjar, and shows how they differ.")
parser:argument("name", 'Part of a name, such as "Lambdas", "threads/" or "programs/". Default: spec/fixtures.')
  :args "*"
parser:mutex(
  parser:flag("--stress", "Use the sanitized build, with a collection at every Nth allocation."),
  parser:flag("--script", "Use a script's VM, with the fixed world and the virtual clock."),
  parser:flag("--java", "Only show what java prints."))
parser:flag("-q --quiet", "Only say which fixtures differ.")
local options = parser:parse()

---@return spec.Fixture[]
local function choose()
  local fixtures = List(fixture.find "spec/fixtures")
  if #options.name == 0 then return fixtures end
  fixtures:extend(fixture.find "spec/programs")
  local chosen = List()
  for _, name in ipairs(options.name) do
    local matches = fixtures:filter(function(each) return each.name:find(name, 1, true) end)
    if #matches == 0 then parser:error(("no fixture has %q in its name"):format(name)) end
    chosen:extend(matches)
  end
  return chosen
end

local fixtures = choose()
local workspace = Workspace.new(options.stress and "build-sanitize/fixtures" or "build/fixtures", fixtures)

---@param each spec.Fixture
---@return string? differences
local function run(each)
  local compare = options.stress and comparison.stressed or options.script and comparison.scripted or comparison.plain
  if not options.java then return compare(workspace, each) end
  local outcome = workspace:expected(each)
  if not options.quiet then io.write(outcome.stdout, outcome.stderr) end
end

local compiled, message = pcall(workspace.compile, workspace)
if not compiled then
  io.stderr:write(tostring(message), "\n")
  os.exit(false)
end
local failed = 0
for _, each in ipairs(fixtures) do
  local _, differences = pcall(run, each)
  print((differences and "FAIL  " or "ok    ") .. each.name)
  if differences then failed = failed + 1 end
  if differences and not options.quiet then print(differences) end
  io.flush()
end
print(("%d passed, %d failed"):format(#fixtures - failed, failed))
os.exit(failed == 0)
