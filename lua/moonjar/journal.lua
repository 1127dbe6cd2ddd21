-- What a command has done so far, kept only while `--report` wants it. report/init.lua implements it.
local M = {}

---@class moonjar.CommandJournal
---@field sections table[] the runs, specs, tables and plots, in order, as the report's page reads them
---@field problem? string the error that ended the script
---@field follow fun(self: moonjar.CommandJournal, vm: moonjar.Vm) for a vm that has just opened
---@field finish fun(self: moonjar.CommandJournal, vm: moonjar.Vm) for one that is about to close
---@field drop_runs_after fun(self: moonjar.CommandJournal, mark: table) forgets those that came after a section

---@type moonjar.CommandJournal?
M.current = nil

---@param section table
function M.add(section)
  if M.current then table.insert(M.current.sections, section) end
end

return M
