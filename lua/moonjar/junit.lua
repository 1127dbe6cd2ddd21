-- The results of specs as JUnit XML, in the form that Maven's Surefire writes and CI pages read.
local xml = require "pl.xml"

local M = {}

---@class moonjar.Case
---@field file string
---@field line integer
---@field name string
---@field status "success"|"failure"|"error"|"pending"
---@field message? string
---@field seconds number

local TAGS = { failure = "failure", error = "error", pending = "skipped" }
local COUNTS = { failure = "failures", error = "errors", pending = "skipped" }

---@param cases moonjar.Case[]
---@return string
function M.format(cases)
  local printable = require "moonjar.text".printable
  local root, suites = xml.new "testsuites", {}
  for _, case in ipairs(cases) do
    local file = printable(case.file)
    if not suites[file] then
      suites[file] = xml.new("testsuite", { name = file, tests = 0, failures = 0, errors = 0, skipped = 0 })
      root:add_direct_child(suites[file])
    end
    local totals, node = suites[file].attr, xml.new("testcase", {
      classname = file:gsub("%.lua$", ""):gsub("/", "."), name = printable(case.name), file = file, line = case.line,
      time = ("%.3f"):format(case.seconds),
    })
    totals.tests = totals.tests + 1
    if TAGS[case.status] then
      local message = printable(case.message or "")
      totals[COUNTS[case.status]] = totals[COUNTS[case.status]] + 1
      node:addtag(TAGS[case.status], { message = message:match "[^\n]*" }):text(message):up()
    end
    suites[file]:add_direct_child(node)
  end
  return '<?xml version="1.0" encoding="UTF-8"?>' .. xml.tostring(root, "", "  ") .. "\n"
end

return M
