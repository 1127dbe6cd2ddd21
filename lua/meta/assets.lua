---@meta moonjar.report.assets
-- The text of each file of the report's page, by its name. tools/embed.lua makes this module.

---@type table<string, string>
local assets = {}

return assets
