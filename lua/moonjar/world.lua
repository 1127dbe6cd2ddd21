-- The fixed world of a VM made from Lua. Even the length of a path changes what Java allocates, so it sees
-- stand-ins that are the same on every machine.
local caller = require "moonjar.caller"
local core = require "moonjar.core"
local jar = require "moonjar.jar"
local mend = require "moonjar.mend"
local path = require "pl.path"
local path_list = require "moonjar.launcher.path_list"
local plans = require "moonjar.launcher.plan"

local JDK, WORK, CLASSPATH = "/moonjar/jdk", "/moonjar/work", "/moonjar/classpath/"
local PROGRAMS = "/usr/local/bin:/usr/bin:/bin"
local START_TIME = 1704067200 -- 2024-01-01T00:00:00Z
local PID = 4242

---@class moonjar.World
---@field options moonjar.Options
---@field folder string where relative paths start
---@field mounts { seen: string, real: string }[]
---@field stand_ins table<string, string> for each real folder of code
---@field folders integer how many those are
---@field cwd string as Java sees it
---@field environment table<string, string>
---@field read_jar moonjar.JarReader
local World = {}
World.__index = World

---@return table<string, string> but for what a shell changes from one command to the next
local function real_environment()
  local variables = {}
  for name, value in assert(require "pl.utils".readfile("/proc/self/environ", true)):gmatch "([^=\0]+)=([^\0]*)" do
    variables[name] = name ~= "_" and name ~= "OLDPWD" and value or nil
  end
  return variables
end

---@param options moonjar.Options
---@param folder string
---@param jdk moonjar.Jdk
---@return moonjar.World
function World.new(options, folder, jdk)
  local given = path.join(folder, options.cwd or ".")
  local real_cwd = path.isdir(given) and core.realpath(given) or caller.raise("cwd: %s is not a folder", given)
  local cwd = options.real_paths and real_cwd or WORK
  local environment = { HOME = cwd, LANG = "C.UTF-8", PATH = PROGRAMS, TZ = "UTC", USER = "moonjar" }
  if options.real_environment then environment = real_environment() end
  for name, value in pairs(options.env or {}) do environment[name] = value and tostring(value) or nil end
  return setmetatable({
    options = options, folder = folder, cwd = cwd, environment = environment, stand_ins = {}, folders = 0,
    mounts = options.real_paths and {} or { { seen = JDK, real = jdk.home }, { seen = WORK, real = real_cwd } },
    read_jar = jar.reader(),
  }, World)
end

---The real paths in a list. Java would pass over one that is missing, and fail later with no word of the cause.
---@param text string
---@return string[]
function World:find(text)
  local entries = path_list.split(text)
  for i, entry in ipairs(entries) do entries[i] = path.abspath(entry, self.folder) end
  local found = {}
  for _, entry in ipairs(path_list.expand(entries, true)) do
    if path.exists(entry) then
      found[#found + 1] = entry
    elseif path.basename(entry) ~= "*" or not path.isdir(path.dirname(entry)) then
      caller.raise("%s does not exist", entry)
    end
  end
  return found
end

---@param folder string
---@return string
local function parent_of(folder)
  return folder:match "^(.+)/[^/]*$" or "/"
end

---The highest folder that a jar's Class-Path passes through, and those of the jars that it names in turn.
---Java resolves ".." in them as text, so the stand-in must reach that high.
---@param file string
---@param seen table<string, boolean>
---@param top string the highest so far
---@return string
function World:find_top(file, seen, top)
  seen[file] = true
  for _, named in ipairs(path.isfile(file) and jar.class_path(self.read_jar(file)) or {}) do
    local at = parent_of(file)
    for step in (path.isabs(named) and "" or named):gmatch "[^/]+" do
      if step == ".." then at = parent_of(at) elseif step ~= "." then at = path.join(at, step) end
      if #at < #top and top:sub(1, #at) == at and step == ".." then top = at end
    end
    if not seen[at] then top = self:find_top(at, seen, top) end
  end
  return top
end

---@param real string a folder with no link in its path
---@return string
function World:mount(real)
  if not self.stand_ins[real] then
    self.folders = self.folders + 1
    self.stand_ins[real] = CLASSPATH .. self.folders
    self.mounts[#self.mounts + 1] = { seen = self.stand_ins[real], real = real }
  end
  return self.stand_ins[real]
end

---@param entry string absolute
---@param real string with no link in it
---@param is_jar boolean
---@return string
function World:show_file(entry, real, is_jar)
  if self.options.real_paths then return entry end
  -- A link keeps its name if it stays in its folder, as Debian's do. Java follows any other to the real file.
  local folder = parent_of(real)
  local file = core.realpath(parent_of(entry)) == folder and path.join(folder, path.basename(entry)) or real
  local top = is_jar and self:find_top(file, {}, folder) or folder
  return self:mount(top) .. file:sub(top == "/" and 1 or #top + 1)
end

---What Java sees for a folder or a file of code.
---@param entry string
---@param is_source? boolean
---@return string
function World:show(entry, is_source)
  entry = path.abspath(entry, self.folder)
  local real = assert(core.realpath(entry) or caller.raise("%s does not exist", entry))
  if path.isdir(real) then return self.options.real_paths and entry or self:mount(real) end
  local is_jar = not (is_source or entry:find "%.java$")
  local found = mend.inspect(entry, is_jar and self.read_jar or nil)
  if found.problem then caller.raise("%s", found.problem) end
  local shown = self:show_file(entry, real, is_jar)
  if found.copy then self.mounts[#self.mounts + 1] = { seen = shown, real = found.copy } end
  return shown
end

---@return moonjar.View
function World:view()
  return { find = function(...) return self:find(...) end, show = function(...) return self:show(...) end }
end

---Gives the properties that Java would take from the host fixed values, unless a flag has set them.
---@param launch moonjar.Launch
function World:add_properties(launch)
  local environment = self.environment
  for key, value in pairs {
    ["user.name"] = environment.USER or "moonjar", ["user.home"] = environment.HOME or self.cwd,
    ["user.timezone"] = environment.TZ or "UTC", ["user.language"] = "en", ["user.country"] = "US",
    ["file.encoding"] = "UTF-8", ["os.version"] = "6.1.0",
  } do
    launch.properties[key] = launch.properties[key] or value
  end
end

---Call it last, when every path has been shown.
---@param config moonjar.Config
function World:configure(config)
  config.fixed_world, config.mounts, config.cwd = true, self.mounts, self.cwd
  config.environment = plans.assignments(self.environment)
  config.start_time = (self.options.start_time or START_TIME) * 1000
  config.pid, config.seeded_entropy = self.options.pid or PID, self.options.seeded_entropy
end

return World
