-- -Xlog, and the older options that stand for it.
local refusal = require "moonjar.launcher.refusal"

local M = {}

local LEVELS = { off = 0, error = 1, warning = 2, info = 3, debug = 4, trace = 5 }

---The logs that the VM can write, with the tags and level of their lines.
local LOGS = {
  gc = { level = LEVELS.info, tags = { "gc" } },
  gc_details = { level = LEVELS.info, tags = { "gc", "heap" } },
  gc_ages = { level = LEVELS.debug, tags = { "gc", "age" } },
  class_load = { level = LEVELS.info, tags = { "class", "load" } },
  class_unload = { level = LEVELS.info, tags = { "class", "unload" } },
}

---@param tags string[] of a log's lines
---@param selector string such as "gc+age" or "gc*"
---@return boolean
local function selects(tags, selector)
  if selector == "all" then return true end
  local count = 0
  for tag in selector:gmatch "[^+*]+" do
    if tag ~= tags[1] and tag ~= tags[2] then return false end
    count = count + 1
  end
  return count == #tags or selector:sub(-1) == "*"
end

---@param launch moonjar.Launch
---@param word string
---@param selection string such as "gc+age=trace"
local function apply_selection(launch, word, selection)
  local selector, level_name = selection:lower():match "^([%w+]+%*?)=?(%a*)$"
  local level = LEVELS[level_name == "" and "info" or level_name]
  if not level then refusal.option("Invalid -Xlog option '%s': expected TAGS[=LEVEL], not '%s'", word, selection) end
  local found = false
  for name, log in pairs(LOGS) do
    if selects(log.tags, selector) then launch.log[name], found = level >= log.level, true end
  end
  if not found and level >= LEVELS.info then launch:ignore("-Xlog:" .. selection, "moonjar has no such log") end
end

---@param launch moonjar.Launch
---@param word string -Xlog[:SELECTIONS[:OUTPUT[:DECORATORS]]]
function M.apply(launch, word)
  local selections, output, decorators = word:match "^%-Xlog:?([^:]*):?([^:]*):?([^:]*)"
  if selections == "async" then return end
  if selections == "help" then refusal.unsupported(word, "the logs are gc, gc*, gc+age, class+load, class+unload") end
  if selections == "disable" then selections = "all=off" end
  if output ~= "" and output ~= "stdout" then
    if not selections:find "^all=[oew]%a+$" then launch:ignore(word, "moonjar logs only to standard output") end
    return
  end
  if decorators ~= "" then launch:ignore(("the decorators of %s"):format(word), "log lines have the default ones") end
  for selection in (selections == "" and "all" or selections):gmatch "[^,]+" do
    apply_selection(launch, word, selection)
  end
end

return M
