-- Where the project, its builds and the JDK are.
local dir = require "pl.dir"
local path = require "pl.path"
local utils = require "pl.utils"

local M = {}

M.root = path.normpath(path.abspath(path.dirname(debug.getinfo(1, "S").source:sub(2)) .. "/../.."))
M.build = ("%s/%s"):format(M.root, os.getenv "MOONJAR_BUILD" or "build")
M.moonjar = M.build .. "/moonjar"
M.sanitized = M.root .. "/build-sanitize/moonjar"

---@param home string
---@return boolean
local function is_jdk_17(home)
  local release = utils.readfile(home .. "/release")
  return release ~= nil and release:find 'JAVA_VERSION="17[."]' ~= nil and path.isfile(home .. "/bin/javac")
end

---The home of the JDK 17 that moonjar is compared with: JAVA_HOME if it is one, or else the system's.
---@return string
function M.jdk()
  local chosen = os.getenv "JAVA_HOME"
  if chosen and is_jdk_17(chosen) then return chosen end
  local homes = path.isdir "/usr/lib/jvm" and dir.getdirectories "/usr/lib/jvm" or {}
  table.sort(homes)
  for _, home in ipairs(homes) do
    if not path.islink(home) and is_jdk_17(home) then return home end
  end
  error("no JDK 17 under /usr/lib/jvm: install one, or set JAVA_HOME", 0)
end

---The command for HotSpot, with the options under which it behaves as moonjar does.
---@return string[]
function M.oracle()
  return { M.jdk() .. "/bin/java", "-Xint", "-XX:+UseSerialGC" }
end

return M
