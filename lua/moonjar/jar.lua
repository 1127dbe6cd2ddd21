-- What moonjar needs to know of a jar before Java opens it.
local core = require "moonjar.core"
local mend = require "moonjar.mend"

local M = {}

local END_RECORD, END_RECORD_SIZE, LONGEST_COMMENT = "PK\5\6", 22, 65535
local MANIFEST, LARGEST_MANIFEST = "META-INF/MANIFEST.MF", 16 << 20

---A quick look at the end of a file. A jar with a launch script in front may count its offsets from after that.
---@param path string
---@return integer|false|nil start where its offsets count from; false if it is no zip file, and nil if it is unreadable
function M.find_start(path)
  local file <close> = io.open(path, "rb")
  if not file then return nil end
  local from = file:seek("set", math.max(0, (file:seek "end" or 0) - END_RECORD_SIZE - LONGEST_COMMENT)) or 0
  local tail = file:read(END_RECORD_SIZE + LONGEST_COMMENT) or ""
  local at = tail:sub(1, #END_RECORD - END_RECORD_SIZE - 1):match("^.*()" .. END_RECORD)
  if not at then return false end
  local directory_size, directory_offset = string.unpack("<I4I4", tail, at + 12)
  return math.max(0, from + at - 1 - directory_size - directory_offset)
end

---@param archive moonjar.Zip
---@return string? manifest empty if it has none
---@return string? err
local function read_manifest(archive)
  local manifest = archive:read(MANIFEST, LARGEST_MANIFEST)
  if manifest then return manifest end
  for _, name in ipairs(archive:names()) do
    if name:upper() == MANIFEST then return archive:read(name, LARGEST_MANIFEST) end
  end
  return ""
end

---@param path string
---@param name string
---@param limit integer
---@return string
local function too_large(path, name, limit)
  return ("%s in the jar %s is larger than the limit of %d MB"):format(name, path, limit >> 20)
end

---@param path string
---@param archive moonjar.Zip
---@return string? manifest
---@return string? problem
---@return boolean? is_past_limit
local function find_manifest(path, archive)
  for _, name in ipairs(archive:names(LARGEST_MANIFEST + 1)) do
    if name:upper() == MANIFEST then return nil, too_large(path, name, LARGEST_MANIFEST), true end
  end
  for _, name in ipairs(archive:names(core.largest_class_file + 1)) do
    if name:find "%.class$" then return nil, too_large(path, name, core.largest_class_file), true end
  end
  local manifest, unread = read_manifest(archive)
  return manifest, unread and ("the jar %s is damaged or unreadable: its manifest: %s"):format(path, unread)
end

---@class moonjar.Jar
---@field manifest string empty if it has none, or has a problem
---@field start? integer the bytes in front of it that its offsets leave out
---@field problem? string that names the jar and its damage
---@field is_past_limit? boolean whether that is something which Java would not pass over, but read at great cost

---@alias moonjar.JarReader fun(path: string): moonjar.Jar

---@type moonjar.JarReader
function M.read(path)
  local whole, unopened = core.open_zip(path)
  local start = not whole and M.find_start(path) or 0
  local archive <close> = whole or start > 0 and core.open_zip(path, "r", start) or nil
  if not archive then
    return { manifest = "", problem = ("the jar %s is damaged or unreadable: %s"):format(path, unopened) }
  end
  local manifest, problem, is_past_limit = find_manifest(path, archive)
  return { manifest = manifest or "", start = start, problem = problem, is_past_limit = is_past_limit }
end

---A reader that opens each jar once, under whatever names. It does not see a later change, so it serves one plan.
---@return moonjar.JarReader
function M.reader()
  local known = {}
  return function(path)
    local real = core.realpath(path) or path
    known[real] = known[real] or M.read(path)
    return known[real]
  end
end

---The paths in a jar's Class-Path. A relative one starts at the jar's folder.
---@param jar moonjar.Jar
---@return string[]
function M.class_path(jar)
  local unfolded = ("\n" .. mend.manifest(jar.manifest)):gsub("\r\n?", "\n"):gsub("\n ", "")
  local main_section = unfolded:sub(1, (unfolded:find("\n\n", 1, true)))
  local _, value_start = main_section:lower():find("\nclass-path:", 1, true)
  local paths = {}
  for url in (value_start and main_section:match("^[^\n]*", value_start + 1) or ""):gmatch "%S+" do
    url = url:gsub("^file:", "")
    if not (url:find "^%a[%w+.-]*:" or url:find "\0" or url:find "%%00") then
      -- In a path, unlike a query, a plus sign stands for itself.
      paths[#paths + 1] = require "pl.url".unquote((url:gsub("%+", "%%2B")))
    end
  end
  return paths
end

return M
