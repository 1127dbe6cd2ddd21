-- Lists of paths with colons between them.
local core = require "moonjar.core"

local M = {}

---@param text string
---@return string[] entries an empty one, which means the working folder, is kept
function M.split(text)
  local entries = {}
  for entry in (text .. ":"):gmatch "([^:]*):" do entries[#entries + 1] = entry end
  return entries
end

---@param folder string
---@return string[] names in the folder's own order; none if it cannot be read
function M.names_in(folder)
  local names, readable, entries, state = {}, pcall(require "lfs".dir, folder)
  if not readable then return names end
  for name in entries, state do names[#names + 1] = name end
  return names
end

---@param folder string ends with a slash, or is empty
---@return string[] jars in the folder's own order, as `java` takes them
local function jars_in(folder)
  local jars = {}
  for _, name in ipairs(M.names_in(folder .. ".")) do
    if (name:find "%.jar$" or name:find "%.JAR$") and not name:find ":" then jars[#jars + 1] = folder .. name end
  end
  return jars
end

---Replaces each `dir/*` with the jars in that folder. One that has none stays as it is.
---@param entries string[]
---@param sorted? boolean by name, which is the same on every machine
---@return string[]
function M.expand(entries, sorted)
  local expanded = {}
  for _, entry in ipairs(entries) do
    local folder = entry == "*" and "" or entry:match "^(.*/)%*$"
    local jars = folder and not core.realpath(entry) and jars_in(folder) or {}
    if sorted then table.sort(jars) end
    if #jars == 0 then jars = { entry } end
    table.move(jars, 1, #jars, #expanded + 1, expanded)
  end
  return expanded
end

return M
