-- A fixture is one Java file, with a main class of the same name, in a package named after its folder.
-- Comments above the package line say how to run it; docs/testing.md lists them.
local dir = require "pl.dir"
local List = require "pl.List"
local path = require "pl.path"
local paths = require "spec.support.paths"
local stringx = require "pl.stringx"
local utils = require "pl.utils"

local M = {}

---@class spec.Fixture
---@field name string such as "opcodes/Arithmetic"
---@field main string such as "opcodes.Arithmetic"
---@field file string
---@field native? string the C file beside it, which becomes a library with the fixture's name
---@field flags string[]
---@field args string[]
---@field jars string[] paths
---@field stdin string
---@field exit integer the exit code that it is meant to have
---@field stress? integer|false allocations between collections under stress; false if it opts out

local JAR_FOLDER = "/usr/share/java"

---Each header's reader. A header can be repeated.
---@type table<string, fun(fixture: table, value: string)>
local HEADERS = {
  flags = function(fixture, value) fixture.flags:extend(stringx.split(value)) end,
  args = function(fixture, value) fixture.args:extend(stringx.split(value)) end,
  stdin = function(fixture, value) fixture.stdin = fixture.stdin .. value .. "\n" end,
  exit = function(fixture, value) fixture.exit = assert(math.tointeger(tonumber(value)), "exit takes a number") end,
  jars = function(fixture, value)
    for name in value:gmatch "%S+" do fixture.jars:append(path.normpath(path.join(JAR_FOLDER, name .. ".jar"))) end
  end,
  stress = function(fixture, value)
    assert(value:find "^[1-9]%d*$" or value:find "^off, because .", 'stress takes a number, or "off, because ..."')
    fixture.stress = math.tointeger(tonumber(value)) or false
  end,
}

---@param file string
---@return spec.Fixture
function M.read(file)
  local stem = path.splitext(file)
  local package, class = path.basename(path.dirname(file)), path.basename(stem)
  local fixture = {
    name = package .. "/" .. class, main = package .. "." .. class, file = file,
    native = path.isfile(stem .. ".c") and stem .. ".c" or nil,
    flags = List(), args = List(), jars = List(), stdin = "", exit = 0,
  }
  for _, line in ipairs(assert(utils.readlines(file))) do
    local key, value = line:match "^// (%l+): ?(.*)"
    if not key then break end
    local ok, message = pcall(HEADERS[key] or function() error("no such header", 0) end, fixture, value)
    if not ok then error(("%s: %s: %s"):format(file, key, message), 0) end
  end
  return fixture
end

---The fixtures in a folder and below it, in order of name. Folders named "support" hold shared code instead.
---@param folder string from the project's root
---@return spec.Fixture[]
function M.find(folder)
  local files = List(dir.getallfiles(path.join(paths.root, folder), "*.java")):sort()
  return files:filter(function(file) return path.basename(path.dirname(file)) ~= "support" end):map(M.read)
end

return M
