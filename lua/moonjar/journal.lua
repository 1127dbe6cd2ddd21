-- What a command has done so far, kept only while `--report` wants it.
local M = {}

---@class moonjar.Journal
---@field sections table[] the runs, tables and plots, in order, as the report's page reads them
---@field follow fun(vm: moonjar.Vm, options: moonjar.Options) called when a vm opens

---@type moonjar.Journal?
M.current = nil

---@param section table
function M.add(section)
  if M.current then table.insert(M.current.sections, section) end
end

return M
