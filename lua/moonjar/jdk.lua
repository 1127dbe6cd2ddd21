-- Finds the JDK whose class library runs, and checks that it is one that moonjar can run.
local core = require "moonjar.core"

local M = {}

local FEATURE = "17"

---@class moonjar.Jdk
---@field home string with no link in it
---@field release table<string, string> the fields of its `release` file

---@param home string
---@return table<string, string>?
---@return string? err
local function read_release(home)
  local file <close>, problem = io.open(home .. "/release")
  local text = file and file:read "a"
  if not text then return nil, problem end
  local release = {}
  for key, value in text:gmatch '([%w_]+)="([^"]*)"' do release[key] = value end
  return release
end

---@param folder string
---@return moonjar.Jdk?
---@return string? problem
local function inspect(folder)
  local home = core.realpath(folder)
  if not home then return nil, "does not exist" end
  local release, problem = read_release(home)
  if problem and core.realpath(home .. "/release") then return nil, "cannot be read: " .. problem end
  if not release or not release.JAVA_VERSION then return nil, "is not a JDK (it has no release file with a version)" end
  if release.JAVA_VERSION:match "^%d+" ~= FEATURE then return nil, "is Java " .. release.JAVA_VERSION end
  for _, file in ipairs { "lib/modules", "lib/libjava.so" } do
    if not core.realpath(home .. "/" .. file) then return nil, "has no " .. file end
  end
  return { home = home, release = release }
end

---The JDK at JAVA_HOME, or else the one that moonjar was built with.
---@return moonjar.Jdk?
---@return string? err
function M.find()
  local chosen = os.getenv "JAVA_HOME"
  if chosen == "" then chosen = nil end
  local jdk, problem = inspect(chosen or core.default_java_home)
  if jdk then return jdk end
  if chosen then
    return nil, ("JAVA_HOME is %s, which %s. Set it to an OpenJDK %s."):format(chosen, problem, FEATURE)
  end
  return nil, ("%s %s. Install OpenJDK %s, or set JAVA_HOME to it."):format(core.default_java_home, problem, FEATURE)
end

---Whether the environment gives Java the C locale, in which it knows only ASCII.
---@return boolean
function M.is_c_locale()
  for _, name in ipairs { "LC_ALL", "LC_CTYPE", "LANG" } do
    local locale = os.getenv(name) or ""
    if locale ~= "" then return locale == "C" or locale == "POSIX" end
  end
  return true
end

return M
