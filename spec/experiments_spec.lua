-- The catalogue, run as a user would. Each experiment holds its own assertions.
local dir = require "pl.dir"
local paths = require "spec.support.paths"
local Sandbox = require "spec.support.sandbox"
local tablex = require "pl.tablex"
local utils = require "pl.utils"

local experiments = require "moonjar.core".experiments()

describe("the catalogue #experiments", function()
  it("is what docs/catalogue.md lists", function()
    local listed, found = {}, {}
    for group, names in utils.readfile(paths.root .. "/docs/catalogue.md"):gmatch "\n| `(%a+)` |[^|]*|([^\n]*)" do
      for name in names:gmatch "`(%a+)`" do listed[group .. "/" .. name] = true end
    end
    for _, experiment in ipairs(experiments) do found[experiment.name] = true end
    assert.same(listed, found)
  end)

  for _, experiment in ipairs(experiments) do
    it("runs " .. experiment.name .. ", whose assertions hold, and which leaves no file", function()
      local sandbox <close> = Sandbox.new()
      local outcome = sandbox:moonjar { "demo", experiment.name }
      assert.same({ 0, "" }, { outcome.code, outcome.stderr })
      assert.matches("%a", outcome.stdout)
      assert.same({}, dir.getallfiles(sandbox.root))
    end)
  end

  for name, package in tablex.sort {
    ["oom/cglib"] = "libcglib-java", ["methodarea/languages"] = "groovy", ["leaks/netty"] = "libnetty-java",
  } do
    it("names the package that " .. name .. " needs", function()
      local source = utils.readfile(("%s/experiments/%s.lua"):format(paths.root, name))
      local sandbox <close> = Sandbox.new { ["copy.lua"] = source:gsub("/usr/share/java/", "missing/") }
      local outcome = sandbox:moonjar { "copy.lua" }
      assert.equal(1, outcome.code)
      assert.matches("sudo apt install " .. package, outcome.stderr, 1, true)
    end)
  end
end)
