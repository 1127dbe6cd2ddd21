-- `--report`: follows a command's VMs, and writes all that it did as one page that needs nothing else.
local assets = require "moonjar.report.assets"
local cli = require "moonjar.cli"
local core = require "moonjar.core"
local journal = require "moonjar.journal"
local json = require "dkjson"
local printable = require "moonjar.text".printable
local runs = require "moonjar.report.run"
local utils = require "pl.utils"

local M = {}

-- These keep the page small. A run adds at most about 200 kB.
local MOST_RUNS, MOST_ROWS = 16, 5000

---@param value any
---@return any copy whose strings are all UTF-8
local function clean(value)
  if type(value) == "string" then return printable(value) end
  if type(value) ~= "table" then return value end
  local copy = {}
  for key, each in pairs(value) do copy[key] = clean(each) end
  return copy
end

---Cuts a long table short, and takes evenly spaced points from a long plot.
---@param section table
local function bound(section)
  if section.kind == "table" and #section.rows > MOST_ROWS then
    section.note = ("The first %d of %d rows."):format(MOST_ROWS, #section.rows)
    section.rows = table.move(section.rows, 1, MOST_ROWS, 1, {})
  elseif section.kind == "plot" and #section.labels > MOST_ROWS then
    local count = #section.labels
    local function thin(list)
      local kept = {}
      for i = 0, MOST_ROWS - 1 do kept[i + 1] = list[1 + i * (count - 1) // (MOST_ROWS - 1)] end
      return kept
    end
    section.title, section.labels = ("%s (%d of %d rows)"):format(section.title, MOST_ROWS, count), thin(section.labels)
    for _, series in ipairs(section.series) do series.values = thin(series.values) end
  end
end

---@param data table
---@return string
local function render(data)
  for _, section in ipairs(data.sections) do bound(section) end
  -- With no "<" in it, no text can end the element that holds it.
  local text = json.encode(clean(data)):gsub("<", "\\u003c")
  return (assets["page.html"]:gsub("{{(.-)}}", function(name) return name == "data" and text or assets[name] end))
end

---@class moonjar.Report: moonjar.CommandJournal
---@field following table<moonjar.Vm, { section: table, finish: fun(): boolean }> those that are still open
---@field runs integer how many of the sections are runs
---@field omitted integer
local Report = {}
Report.__index = Report

---@param vm moonjar.Vm
function Report:follow(vm)
  if self.runs == MOST_RUNS then
    self.omitted = self.omitted + 1
    return
  end
  local section = { kind = "run" }
  self.runs = self.runs + 1
  table.insert(self.sections, section)
  self.following[vm] = { section = section, finish = runs.follow(vm, section) }
end

---@param run table a section
function Report:drop(run)
  local position = require "pl.tablex".rfind(self.sections, run)
  if not position then return end
  table.remove(self.sections, position)
  self.runs = self.runs - 1
end

---@param vm moonjar.Vm
function Report:finish(vm)
  local followed = self.following[vm]
  self.following[vm] = nil
  if followed and not followed.finish() then self:drop(followed.section) end
end

---@param mark table a section
function Report:drop_runs_after(mark)
  for i = #self.sections, 1, -1 do
    if self.sections[i] == mark then return end
    if self.sections[i].kind == "run" then self:drop(self.sections[i]) end
  end
end

---@param file string
---@param command string
---@return boolean? written
---@return string? err
function Report:write(file, command)
  for vm in pairs(self.following) do self:finish(vm) end
  return core.write_file(file, render {
    command = command, version = core.version, problem = self.problem, sections = self.sections, omitted = self.omitted,
  })
end

---Runs a command, and then writes its report, even if it ends by os.exit as busted does.
---@param name string the report's file
---@param words string[] the command line, without that
---@param run fun(words: string[]): integer
---@return integer exit_code
function M.around(name, words, run)
  if journal.current then return cli.fail "--report is given twice" end
  local file, problem = cli.create(name, ".html")
  if not file then return cli.fail("--report: %s", problem) end
  local report = setmetatable({ sections = {}, following = {}, runs = 0, omitted = 0 }, Report)
  local exit = os.exit
  local function write()
    journal.current, os.exit = nil, exit -- luacheck: ignore 122
    local written, not_written = report:write(file, "moonjar " .. utils.quote_arg(words))
    if not written then cli.fail("cannot write %s", not_written) end
    if written then io.stderr:write("Wrote the report ", name, "\n") end
    return written
  end
  journal.current = report
  ---@diagnostic disable-next-line: duplicate-set-field
  function os.exit(code, close) exit(write() and (code == nil or code), close) end -- luacheck: ignore 122
  local exit_code = run(words)
  return write() and exit_code or 1
end

return M
