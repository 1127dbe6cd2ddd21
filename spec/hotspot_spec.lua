local comparison = require "spec.support.comparison"
local fixture = require "spec.support.fixture"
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

describe("under sanitizers and collection #stress, moonjar run does what java does with", function()
  compare_each(fixtures, "build-sanitize/fixtures", comparison.stressed)
  -- Real programs are long, so they are stressed only if they give an interval.
  compare_each(programs:filter(function(program) return program.stress end), "build-sanitize/fixtures",
    comparison.stressed)
end)
