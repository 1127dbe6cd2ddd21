-- The class path of a Java project as it is now. Its build tool is run again only when a source or a build file has
-- changed, or the output is gone. A project with no build tool is compiled here.
local core = require "moonjar.core"
local dir = require "pl.dir"
local jdks = require "moonjar.jdk"
local lfs = require "lfs"
local List = require "pl.List"
local names_in = require "moonjar.launcher.path_list".names_in
local path = require "pl.path"
local progress = require "moonjar.progress"
local TOOLS = require "moonjar.project.tools"
local utils = require "pl.utils"

local M = {}

local OUTPUT_FOLDERS = { target = true, build = true, out = true, bin = true, node_modules = true }
local INPUT_ENDINGS = {
  java = true, kt = true, kts = true, groovy = true, scala = true, gradle = true, toml = true, properties = true,
  config = true, jar = true,
}
local LARGE_FILE, MOST_OUTPUT = 1024 * 1024, 4000

---@param folder string
---@param tool moonjar.BuildTool
---@return boolean
local function is_built_by(folder, tool)
  return List(tool.files):filter(function(name) return path.isfile(folder .. "/" .. name) end)[1] ~= nil
end

---@param folder string
---@return moonjar.BuildTool? tool nil for a plain project
function M.tool(folder)
  return List(TOOLS):filter(function(tool) return is_built_by(folder, tool) end)[1]
end

---The folder of the whole build that a module is part of: the nearest with Gradle's settings, or the last of a line
---of parents that list modules.
---@param folder string
---@param tool moonjar.BuildTool
---@return string
local function find_top(folder, tool)
  local top, above = folder, folder
  while above ~= "" do
    if path.isfile(above .. "/settings.gradle") or path.isfile(above .. "/settings.gradle.kts") then
      if tool.name == "Gradle" then return above end
    end
    local modules = tool.name == "Maven" and utils.readfile(above .. "/pom.xml") or ""
    if modules:find("<module>" .. top:sub(#above + 2) .. "<", 1, true) then top = above end
    above = path.dirname(above):gsub("^/$", "")
  end
  return top
end

---Adds the files that a build reads: all that is under a `src`, and elsewhere what looks like code or settings.
---@param files string[]
---@param folder string
---@param in_sources boolean
---@return string[] files
local function add_inputs(files, folder, in_sources)
  for _, name in ipairs(List(names_in(folder)):sort()) do
    local file, hidden = folder .. "/" .. name, name:find "^%." and name ~= ".mvn"
    if lfs.symlinkattributes(file, "mode") == "directory" then
      local wanted = not hidden and (in_sources or not OUTPUT_FOLDERS[name])
      if wanted then add_inputs(files, file, in_sources or name == "src") end
    elseif not hidden and (in_sources or name == "pom.xml" or INPUT_ENDINGS[name:match "%.(%w+)$"]) then
      files[#files + 1] = path.isfile(file) and file or nil
    end
  end
  return files
end

---@param top string
---@return string hash of all that the build reads there
local function version(top)
  local parts = List()
  for _, file in ipairs(add_inputs({}, top, false)) do
    local status = lfs.attributes(file)
    local large = status.size > LARGE_FILE and ("%d %d"):format(status.size, status.modification)
    parts:append(file):append(large or core.hash(utils.readfile(file, true) or ""))
  end
  return core.hash(parts:concat "\0")
end

---@param tool moonjar.BuildTool
---@param folder string
---@param top string
---@return string[]? classpath
---@return string? err
local function ask(tool, folder, top)
  local scratch, problem = core.make_temporary_folder(core.temporary_folder() .. "/moonjar-")
  if not scratch then return nil, problem end
  local _guard <close> = core.guard_folder(scratch)
  local line <close> = progress.start()
  line:show("Building the project with %s...", tool.name)

  local wrapper = top .. "/" .. tool.wrapper
  local words = List(path.isfile(wrapper) and { "sh", wrapper } or { tool.program })
  words:extend(tool.arguments(folder, top, scratch))
  -- In the C locale, Java cannot open a path that is not ASCII.
  if jdks.is_c_locale() then words = List { "env", "LC_ALL=C.UTF-8" }:extend(words) end
  local output, built, _, code = core.capture(folder, words)
  if code == 127 then return nil, ("this is a %s project, but %s is not installed"):format(tool.name, tool.program) end
  if not built then
    output = output:gsub("\27%[[%d;]*m", ""):sub(1, MOST_OUTPUT):match "^(.*%S)" or ""
    return nil, ("%s could not build %s:\n%s"):format(tool.name, folder, output)
  end
  local entries, seen = List(), {}
  for _, entry in ipairs(tool.read(scratch)) do
    if not seen[entry] and path.exists(entry) then entries:append(entry) end
    seen[entry] = true
  end
  return entries
end

---@param tool moonjar.BuildTool
---@param folder string
---@return string[]? classpath
---@return string? err
local function build(tool, folder)
  local top, record = find_top(folder, tool), path.join(folder, tool.output, "moonjar-classpath")
  local now, known = version(top), List(utils.split(utils.readfile(record) or "", "\n", true))
  if known:pop(1) == now and #known:filter(path.exists) == #known then return known end
  local entries, problem = ask(tool, folder, top)
  if not entries then return nil, problem end
  -- If the record cannot be written, the only harm is that the tool is asked again.
  dir.makepath(path.dirname(record))
  core.write_file(record, List { now }:extend(entries):concat "\n")
  return entries
end

---@param folder string
---@return string[]? classpath
---@return string? err
local function compile(folder)
  local files = List(add_inputs({}, folder, false))
  local jars = files:filter(function(file) return file:sub(#folder + 1):find "^/libs?/.*%.jar$" end)
  local sources = files:filter(function(file) return file:find "%.java$" and not file:find "/module%-info%.java$" end)
  if #sources + #jars == 0 then
    return nil, ("%s is not a Java project: it has no pom.xml, build.gradle, Java source or lib/*.jar"):format(folder)
  end
  if #sources == 0 then return jars end
  local jdk, no_jdk = jdks.find()
  if not jdk then return nil, no_jdk end
  local entry, problem = require "moonjar.compiler".compile {
    java = sources, folder = folder, jdk = jdk, classpath = jars,
  }
  return entry and List { entry .. "/classes" }:extend(jars), problem
end

---@param folder string
---@return string[]? classpath the project's own classes first
---@return string? err
function M.classpath(folder)
  local from_build = os.getenv "MOONJAR_CLASSPATH" or ""
  if from_build ~= "" then return List(utils.split(from_build, ":", true)):filter(path.exists) end
  local real = core.realpath(folder)
  if not real or not path.isdir(real) then return nil, ("%s is not a folder"):format(folder) end
  local tool = M.tool(real)
  if tool then return build(tool, real) end
  return compile(real)
end

return M
