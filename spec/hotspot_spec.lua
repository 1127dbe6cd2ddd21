local comparison = require "spec.support.comparison"
local fixture = require "spec.support.fixture"
local moonjar = require "moonjar"
local Sandbox = require "spec.support.sandbox"
local Workspace = require "spec.support.workspace"

local function compare_each(fixtures, folder, compare)
  local workspace = Workspace.new(folder, fixtures)
  for _, each in ipairs(fixtures) do
    it(each.name, function()
      local differences = compare(workspace, each)
      if differences then error(differences, 0) end
    end)
  end
end

local fixtures, programs = fixture.find "spec/fixtures", fixture.find "spec/programs"

describe("moonjar run does what java does with", function()
  compare_each(fixtures, "build/fixtures", comparison.plain)
end)

describe("moonjar run does what java does with the real program #programs", function()
  compare_each(programs, "build/fixtures", comparison.plain)
end)

describe("a script's VM does what java does with", function()
  compare_each(fixtures, "build/fixtures", comparison.scripted)
end)

describe("a script's VM does what java does with the real program #programs", function()
  compare_each(programs, "build/fixtures", comparison.scripted)
end)

describe("from any folder, a script gets one fingerprint from the real program #programs", function()
  local workspace = Workspace.new("build/fixtures", programs)
  for _, name in ipairs { "programs/H2", "programs/Groovy" } do
    it(name, function()
      local program = programs:filter(function(each) return each.name == name end)[1]
      local expected = workspace:expected(program)
      local function run(folder)
        local sandbox <close> = Sandbox.new { [folder .. "/empty"] = "" }
        local classpath = { workspace.folder .. "/classes", table.unpack(program.jars) }
        local vm <close> = moonjar.new { classpath = classpath, cwd = sandbox:path(folder), seeded_entropy = true }
        local result = vm:run(program.main)
        assert.equal(expected.stdout, result.stdout)
        assert.is_true(result.repeatable, result.outside)
        return { result.ticks, result.fingerprint }
      end
      assert.same(run "a", run "a much longer/名字")
    end)
  end
end)

describe("under sanitizers and collection #stress, moonjar run does what java does with", function()
  compare_each(fixtures, "build-sanitize/fixtures", comparison.stressed)
  -- Real programs are long, so they are stressed only if they give an interval.
  compare_each(programs:filter(function(program) return program.stress end), "build-sanitize/fixtures",
    comparison.stressed)
end)
