-- -Xlog, and the older options that stand for it.
local refusal = require "moonjar.launcher.refusal"

local M = {}

---What one output takes: true under the name of each log that it selects.
---@class moonjar.Log
---@field [string] any
---@field decorators? string the letters of `mj_log_output`
---@field path? string

-- In the order of their columns, with the names that -Xlog has for each.
local DECORATORS = {
  { "t", "time", "t" }, { "u", "uptime", "u" }, { "m", "uptimemillis", "um" }, { "p", "pid", "p" },
  { "l", "level", "l" }, { "g", "tags", "tg" }, { "", "none" },
}

local LEVELS = { off = 0, error = 1, warning = 2, info = 3, debug = 4, trace = 5 }

local NAMES = "gc, gc*, gc+heap, gc+age, class+load and class+unload"

---The logs that the VM can write, with the tags and level of their lines.
local LOGS = {
  gc = { level = LEVELS.info, tags = { "gc" } },
  gc_heap = { level = LEVELS.info, tags = { "gc", "heap" } },
  gc_details = { level = LEVELS.info, tags = { "gc", "the rest" } },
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
---@param output moonjar.Log
---@param word string
---@param selection string such as "gc+age=trace"
local function apply_selection(launch, output, word, selection)
  local selector, level_name = selection:lower():match "^([%w+]+%*?)=?(%a*)$"
  local level = LEVELS[level_name == "" and "info" or level_name]
  if not level then refusal.option("Invalid -Xlog option '%s': expected TAGS[=LEVEL], not '%s'", word, selection) end
  local found = false
  for name, log in pairs(LOGS) do
    if selects(log.tags, selector) then output[name], found = level >= log.level, true end
  end
  if not found and level >= LEVELS.info then launch:ignore("-Xlog:" .. selection, "moonjar's logs are " .. NAMES) end
end

---@param launch moonjar.Launch
---@param text string such as "time,uptime"
---@return string letters
local function read_decorators(launch, text)
  local wanted, letters = {}, ""
  for name in text:lower():gmatch "[^,]+" do wanted[name] = true end
  for _, row in ipairs(DECORATORS) do
    local letter, name, short = row[1], row[2], row[3] or row[2]
    if wanted[name] or wanted[short] then letters = letters .. letter end
    wanted[name], wanted[short] = nil, nil
  end
  for name in text:lower():gmatch "[^,]+" do
    if wanted[name] then launch:ignore("the decorator " .. name, "moonjar's logs have no such column") end
  end
  return letters
end

---@param launch moonjar.Launch
---@param name string "stdout", "stderr", a file, or "file=" and a file
---@return moonjar.Log? output nil for a second file
local function find_output(launch, name)
  if name == "" or name == "stdout" then return launch.log end
  if name == "stderr" then
    launch.error_log = launch.error_log or {}
    return launch.error_log
  end
  local path = name:gsub("^file=", ""):gsub('^"(.*)"$', "%1")
  launch.file_log = launch.file_log or { path = path }
  return launch.file_log.path == path and launch.file_log or nil
end

---Makes a log's file, empty. One that is already there becomes FILE.0, or the next number that is free.
---@param output moonjar.Log
---@return moonjar.Log? output with the file's full name
---@return string? err
function M.start_file(output)
  local path = require "pl.path"
  local fields = { ["%p"] = require "lfs".symlinkattributes("/proc/self", "target"), ["%t"] = os.date "%F_%H-%M-%S" }
  local name, number = path.abspath((output.path:gsub("%%[pt]", fields))), 0
  if require "lfs".symlinkattributes(name, "mode") == "file" and path.getsize(name) > 0 then
    while path.exists(name .. "." .. number) do number = number + 1 end
    os.rename(name, name .. "." .. number)
  end
  local file, problem = io.open(name, "a")
  if not file then return nil, "cannot write the log " .. problem end
  file:close()
  output.path = name
  return output
end

---@param launch moonjar.Launch
---@param word string -Xlog[:SELECTIONS[:OUTPUT[:DECORATORS]]]
function M.apply(launch, word)
  local selections, name, decorators = word:match "^%-Xlog:?([^:]*):?([^:]*):?([^:]*)"
  if selections == "async" then return end
  if selections == "help" then refusal.unsupported(word, "the logs are " .. NAMES) end
  if selections == "disable" then selections, launch.error_log, launch.file_log = "all=off", nil, nil end
  local output = find_output(launch, name)
  if not output then return launch:ignore(word, "moonjar logs to one file at most") end
  if decorators ~= "" then output.decorators = read_decorators(launch, decorators) end
  for selection in (selections == "" and "all" or selections):gmatch "[^,]+" do
    apply_selection(launch, output, word, selection)
  end
end

return M
