-- Writes the C lists of src/lua/embedded.h. Usage: lua5.4 tools/embed.lua ROOT OUTPUT DEPFILE CHART-JS
local dir = require "pl.dir"
local List = require "pl.List"
local path = require "pl.path"
local utils = require "pl.utils"

local root, output, depfile, chart_js = table.unpack(arg)

-- Folders are inputs too: a new file changes its folder's time.
local inputs = List()

---@param folder string
---@param pattern string
---@return string[] files from the root, sorted
local function find(folder, pattern)
  local files = List()
  for parent, _, names in dir.walk(path.join(root, folder)) do
    inputs:append(parent)
    for _, name in ipairs(dir.filter(names, pattern)) do
      inputs:append(path.join(parent, name))
      files:append(path.join(parent, name):sub(#root + 2))
    end
  end
  return files:sort()
end

---@param name string
---@param data string
---@return string
local function row(name, data)
  local escaped = data:gsub("[^%w ]", function(byte) return ("\\%03o"):format(byte:byte()) end)
  return ('    {"%s", "%s", %d},'):format(name, escaped, #data)
end

---@return string source of the module that lua/meta/assets.lua describes
local function assets()
  local fields = List { ("[%q] = %q"):format("chart.js", assert(utils.readfile(chart_js))) }
  for _, file in ipairs(find("lua/moonjar/report/page", "*.*")) do
    fields:append(("[%q] = %q"):format(path.basename(file), assert(utils.readfile(path.join(root, file)))))
  end
  return "return {" .. fields:concat "," .. "}"
end

local lines = List { '#include "lua/embedded.h"', "const mj_lua_file mj_lua_modules[] = {" }
for _, file in ipairs(find("lua/moonjar", "*.lua")) do
  -- moonjar.caller knows our own frames by this form of name.
  local chunk = assert(load(assert(utils.readfile(path.join(root, file))), "=" .. file))
  local name = file:match "^lua/(.*)%.lua$":gsub("/init$", ""):gsub("/", ".")
  lines:append(row(name, string.dump(chunk)))
end
lines:append(row("moonjar.report.assets", string.dump(assert(load(assets())), true)))
lines:append "    {0}};\nconst mj_lua_file mj_lua_experiments[] = {"
for _, file in ipairs(find("experiments", "*.lua")) do
  lines:append(row(file:match "^experiments/(.*)%.lua$", assert(utils.readfile(path.join(root, file)))))
end
lines:append "    {0}};\n"

assert(utils.writefile(output, lines:concat "\n"))
local escaped = inputs:map(function(input) return (input:gsub("[ #]", "\\%0"):gsub("%$", "$$")) end)
assert(utils.writefile(depfile, ("%s: %s\n"):format(output, escaped:concat " ")))
