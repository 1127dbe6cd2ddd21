local contains = require "spec.support.text".contains
local lom = require "lxp.lom"
local Sandbox = require "spec.support.sandbox"
local utils = require "pl.utils"

local SPEC = [==[
  local moonjar, assert = require "moonjar", require "moonjar.assert"
  describe("a <list>", function()
    it("passes", function() assert.is_true(true) end)
    pending("waits")
    it("fits", function()
      local vm <close> = moonjar.new { heap = "4m", java = [[class Fill {
        static java.util.List<byte[]> kept = new java.util.ArrayList<>();
        public static void main(String[] a) { while (true) kept.add(new byte[1000]); } }]] }
      assert.completes(vm:run "Fill")
    end)
    it("raises", function() error "\27[1m\0\255 ]]> 堆" end)
  end)]==]

local sandbox
before_each(function() sandbox = Sandbox.new { ["spec/a_spec.lua"] = SPEC, ["spec/b_spec.lua"] = "(" } end)
after_each(function() sandbox:remove() end)

local function children(node, tag)
  return require "pl.tablex".filter(node, function(child) return child.tag == tag end)
end

describe("moonjar spec", function()
  it("writes JUnit XML beside its usual output, with the diagnosis in the failure", function()
    local outcome = sandbox:moonjar { "spec", "--junit", "out/results.xml" }
    assert.equal(1, outcome.code)
    contains("1 success / 1 failure / 2 errors / 1 pending", outcome.stdout)
    local suites = {}
    for _, suite in ipairs(children(assert(lom.parse(utils.readfile(sandbox:path "out/results.xml"))), "testsuite")) do
      suites[suite.attr.name] = suite
    end
    local totals, cases = suites["spec/a_spec.lua"].attr, children(suites["spec/a_spec.lua"], "testcase")
    assert.same({ "4", "1", "1", "1" }, { totals.tests, totals.failures, totals.errors, totals.skipped })
    assert.equal("a <list> fits", cases[3].attr.name)
    contains("Fill.kept", children(cases[3], "failure")[1][1])
    contains("\\x1b[1m\\x00\\xff ]]> 堆", children(cases[4], "error")[1][1])
    assert.equal("1", suites["spec/b_spec.lua"].attr.errors)
  end)

  it("writes TAP with the diagnosis in comments", function()
    local text = sandbox:moonjar { "spec", "-o", "TAP", "spec/a_spec.lua" }.stdout
    contains("not ok 3 - a <list> fits", text)
    assert.matches("\n#[^\n]*Fill%.kept", text)
  end)

  it("does not take a spec for the name of its results", function()
    contains("expected a name that ends in .xml", sandbox:moonjar { "spec", "--junit", "spec/b_spec.lua" }.stderr)
    assert.equal("(", utils.readfile(sandbox:path "spec/b_spec.lua"))
  end)
end)
