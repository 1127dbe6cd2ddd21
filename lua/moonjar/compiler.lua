-- Compiles Java with the JDK's javac, once for each set of inputs.
-- A cache entry has the `classes`, and the `sources` in a tree of packages for a debugger to show.
local cache = require "moonjar.cache"
local core = require "moonjar.core"
local dir = require "pl.dir"
local jar = require "moonjar.jar"
local lfs = require "lfs"
local List = require "pl.List"
local path = require "pl.path"
local path_list = require "moonjar.launcher.path_list"
local source = require "moonjar.source"
local utils = require "pl.utils"

local M = {}

-- No annotation processor runs, and nothing but the given sources is compiled.
local OPTIONS = { "-g", "-encoding", "UTF-8", "-proc:none", "-implicit:none", "-nowarn", "-d", "classes" }

-- javac must see none of the user's options, and needs a UTF-8 locale for names outside ASCII.
local ENVIRONMENT = {
  "env", "-u", "CLASSPATH", "-u", "JAVA_TOOL_OPTIONS", "-u", "_JAVA_OPTIONS", "-u", "JDK_JAVAC_OPTIONS",
  "LC_ALL=C.UTF-8",
}
-- It starts quickly, and has the stack for a deep hierarchy.
local TUNING = { "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-J-XX:-UsePerfData", "-J-Xss256m" }

local SMALL_FILE, RECENT_SECONDS = 64 * 1024, 2

---What tells this version of a file from any other. A large one is known by its status, unless it changed so lately
---that it could change again within the same second.
---@param file string
---@param status table
---@return string
local function version_of(file, status)
  if status.size <= SMALL_FILE or status.change >= os.time() - RECENT_SECONDS then
    return utils.readfile(file, true) or ""
  end
  return ("%d %d %d %d"):format(status.ino, status.size, status.modification, status.change)
end

---Adds the versions of all that javac can reach from a jar or a tree of classes.
---@param inputs string[]
---@param file string
---@param depth integer
---@param seen table<string, boolean> since links and jars may lead in circles
---@param read_jar moonjar.JarReader
local function add_version(inputs, file, depth, seen, read_jar)
  local status = lfs.attributes(file) or {}
  local identity = ("%s %s"):format(status.dev, status.ino)
  if seen[identity] then return end
  seen[identity] = true
  if status.mode == "file" then
    inputs[#inputs + 1] = version_of(file, status)
    for _, named in ipairs(depth == 0 and jar.class_path(read_jar(file)) or {}) do
      add_version(inputs, path.abspath(named, path.dirname(file)), 0, seen, read_jar)
    end
  elseif status.mode == "directory" then
    for _, name in ipairs(List(path_list.names_in(file)):sort()) do
      local code = name:find "%.class$" or depth == 0 and name:find "%.jar$"
      if code then inputs[#inputs + 1] = name end
      -- A folder whose name has a dot cannot be a package, and only a module's can be at the top.
      if code or name:find(depth == 0 and "^[^.]" or "^[^.]+$") and path.isdir(file .. "/" .. name) then
        add_version(inputs, file .. "/" .. name, depth + 1, seen, read_jar)
      end
    end
  end
end

---Two builds of a JDK may have one version.
---@param jdk moonjar.Jdk
---@return string
local function describe_jdk(jdk)
  local image = jdk.home .. "/lib/modules"
  return (utils.readfile(jdk.home .. "/release") or "") .. version_of(image, lfs.attributes(image))
end

---@param folder string
---@param sources moonjar.Source[]
---@param options string[]
---@return true?
---@return string? err
local function write_inputs(folder, sources, options)
  local files, words = {}, List(options):clone()
  for _, each in ipairs(sources) do
    if files["sources/" .. each.name] then return nil, ("two sources are both %s"):format(each.name) end
    files["sources/" .. each.name] = each.text
    words:append("sources/" .. each.name)
  end
  files.arguments = words:map(function(word)
    return '"' .. word:gsub('[\\"\n\r]', { ["\\"] = "\\\\", ['"'] = '\\"', ["\n"] = "\\n", ["\r"] = "\\r" }) .. '"'
  end):concat "\n"
  lfs.mkdir(folder .. "/classes")
  for name, text in pairs(files) do
    local ok, problem = dir.makepath(path.dirname(folder .. "/" .. name))
    if ok then ok, problem = core.write_file(folder .. "/" .. name, text) end
    if not ok then return nil, "cannot write to the cache: " .. problem end
  end
  return true
end

---@param folder string
---@param jdk moonjar.Jdk
---@param sources moonjar.Source[]
---@return true?
---@return string? err javac's own words, with the sources under the names that the user knows
local function run_javac(folder, jdk, sources)
  local javac = jdk.home .. "/bin/javac"
  if not path.isfile(javac) then
    return nil, ("cannot compile Java without %s: install the whole JDK, not only its runtime"):format(javac)
  end
  local words = List(ENVIRONMENT):clone():append(javac):extend(TUNING):append "@arguments"
  local output, ok, how, code = core.capture(folder, words)
  if ok then return true end
  local names = {}
  for _, each in ipairs(sources) do names["sources/" .. each.name] = each.origin or path.basename(each.name) end
  output = ("\n" .. output):gsub("%f[^\n]sources/[^:\n]+", names)
  return nil, "the Java does not compile:" .. (output:match "^(.*%S)" or (" javac ended with %s %d"):format(how, code))
end

---@class moonjar.Compilation
---@field java string[] texts and paths
---@field folder string where relative paths start
---@field jdk moonjar.Jdk
---@field classpath string[] absolute paths
---@field module_path? string[] absolute paths
---@field options? string[] more options for javac
---@field read_jar? moonjar.JarReader

---@param compilation moonjar.Compilation
---@return string? entry a folder that has `classes` and `sources`
---@return string? err
function M.compile(compilation)
  local module_path = compilation.module_path or {}
  local options = List(OPTIONS):clone():extend(compilation.options or {})
  local inputs, sources = List { describe_jdk(compilation.jdk), options:concat "\0" }, {}
  for i, java in ipairs(compilation.java) do
    local each, problem = source.read(java, compilation.folder)
    if not each then return nil, problem end
    sources[i] = each
    inputs:append(each.name):append(each.text)
  end
  for _, entries in ipairs { compilation.classpath, module_path } do
    inputs:append(tostring(#entries))
    local seen = {}
    for _, entry in ipairs(entries) do add_version(inputs, entry, 0, seen, compilation.read_jar or jar.read) end
  end
  options:extend { "-sourcepath", "sources", "-cp", List { "classes" }:extend(compilation.classpath):concat ":" }
  if #module_path > 0 then options:extend { "--module-path", table.concat(module_path, ":") } end
  return cache.fetch(inputs, function(folder)
    local written, problem = write_inputs(folder, sources, options)
    if not written then return nil, problem end
    return run_javac(folder, compilation.jdk, sources)
  end)
end

return M
