-- Finds the files of a VM's program: its sources, and the classes on its class path.
local core = require "moonjar.core"
local path = require "pl.path"
local path_list = require "moonjar.launcher.path_list"

local LARGEST_SOURCE = 16 << 20
local DEEPEST_PACKAGE, MOST_FILES = 16, 50000 -- the class path may be ".", in a home folder

-- Where projects keep their sources, from the root.
local LAYOUTS = { "", "/src", "/src/main/java", "/src/test/java" }

---@class moonjar.Sources
---@field vm moonjar.Vm
---@field archives table<string, moonjar.Zip|false>
---@field texts table<string, string[]> the lines of each file that was found
---@field names? string[]
local Sources = {}
Sources.__index = Sources

---@class moonjar.Vm
---@field sources? moonjar.Sources

---@param vm moonjar.Vm
---@return moonjar.Sources
function Sources.of(vm)
  vm.sources = vm.sources or setmetatable({ vm = vm, archives = {}, texts = {} }, Sources)
  return vm.sources
end

---@param root string a folder or a zip file
---@param file string
---@return string?
function Sources:read_from(root, file)
  if not path.isfile(root) then return (require "pl.utils".readfile(root .. "/" .. file, true)) end
  if self.archives[root] == nil then self.archives[root] = core.open_zip(root) or false end
  return self.archives[root] and self.archives[root]:read(file, LARGEST_SOURCE) or nil
end

---The folders and jars in which the program's own sources may be, the likeliest first.
---@return string[]
function Sources:roots()
  local roots = require "pl.List"(self.vm.source_path):clone():append(self.vm.plan.sources)
  local function add_project(folder)
    for _, layout in ipairs(LAYOUTS) do roots:append(folder .. layout) end
  end
  for _, entry in ipairs(self.vm.plan.classpath) do
    roots:append(entry:match "^(.*)%.jar$" and entry:gsub("%.jar$", "-sources.jar") or entry)
    add_project(entry:match "^(.*)/target/" or entry:match "^(.*)/build/" or path.dirname(entry))
  end
  add_project "."
  return roots
end

---@param file string
---@param is_jdk? boolean nil if it is not known
---@return string?
function Sources:find(file, is_jdk)
  for _, root in ipairs(is_jdk and self.vm.source_path or self:roots()) do
    local text = self:read_from(root, file)
    if text then return text end
  end
  if is_jdk == false then return self:read_from(".", path.basename(file)) end
  local jdk = assert(require "moonjar.jdk".find())
  for module in (jdk.release.MODULES or "java.base"):gmatch "%S+" do
    local text = self:read_from(jdk.home .. "/lib/src.zip", module .. "/" .. file)
    if text then return text end
  end
end

---@param file string its place in a tree of packages
---@param is_jdk? boolean
---@return string[]? lines
function Sources:read(file, is_jdk)
  local text = not self.texts[file] and self:find(file, is_jdk)
  if text then self.texts[file] = require "pl.stringx".splitlines((text:gsub("^\u{FEFF}", ""))) end
  return self.texts[file]
end

---@param files string[]
---@param folder string
---@param prefix string
---@param depth integer
local function list_folder(files, folder, prefix, depth)
  for _, name in ipairs(#files < MOST_FILES and depth < DEEPEST_PACKAGE and path_list.names_in(folder) or {}) do
    files[#files + 1] = prefix .. name
    if name:find "^[%a_$\128-\255][%w_$\128-\255]*$" then
      list_folder(files, folder .. "/" .. name, prefix .. name .. "/", depth + 1)
    end
  end
end

---@return string[]
function Sources:class_names()
  if self.names then return self.names end
  local names = {}
  for _, entry in ipairs(self.vm.plan.classpath) do
    local archive <close> = path.isfile(entry) and core.open_zip(entry) or nil
    local files = archive and archive:names() or {}
    if not archive then list_folder(files, entry, "", 0) end
    for _, file in ipairs(files) do
      local name = file:match "^([^-.]+)%.class$"
      if name then names[#names + 1] = name:gsub("/", ".") end
    end
  end
  self.names = names
  return names
end

return Sources
