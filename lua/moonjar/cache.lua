-- A cache of folders, each named by a hash of all that it was made from.
--
-- 1. Only its owner can enter it, since what it holds is run as code.
-- 2. An entry appears and disappears by one rename, so processes that share the cache never see half of one.
-- 3. Past its bounds the least recently used entries go, but none that was used in the last hour: a VM may still
--    be reading it. So does what a killed process left, which has a dot in its name.
-- 4. An entry lists its files, and is made again if a cleaner of old files or a power cut has damaged one.
local core = require "moonjar.core"
local defer = require "moonjar.defer"
local dir = require "pl.dir"
local lfs = require "lfs"
local utils = require "pl.utils"

local M = {}

M.MOST_ENTRIES = 500
M.MOST_BYTES = 256 * 1024 * 1024
local GRACE_SECONDS = 3600
local CONTENTS = "/contents" -- the size and name of each file, each ended by a zero byte

---@param name string
---@return string? folder unless it is relative, or has a colon, which a class path cannot hold
local function folder_in_variable(name)
  return (os.getenv(name) or ""):match "^/[^:]*$"
end

---The cache's folder, made if need be. Where the home cannot be written, as in many containers, it is a temporary one.
---@return string?
---@return string? err
function M.folder()
  local home = folder_in_variable "HOME"
  local base = folder_in_variable "XDG_CACHE_HOME" or home and home .. "/.cache"
  if base then
    lfs.mkdir(base)
    if core.make_private_folder(base .. "/moonjar") then return base .. "/moonjar" end
  end
  local spare = ("%s/moonjar-%d"):format(core.temporary_folder(), lfs.attributes("/proc/self", "uid"))
  local ok, problem = core.make_private_folder(spare)
  if ok and lfs.symlinkattributes(spare, "mode") == "directory" then return spare end
  return nil, ("cannot make a cache (%s): set XDG_CACHE_HOME to a folder of yours"):format(problem or spare)
end

---@param folder string
---@return integer bytes 0 if another process removes it meanwhile
local function weigh(folder)
  local bytes = 0
  pcall(function()
    for file in dir.dirtree(folder) do bytes = bytes + lfs.attributes(file, "size") end
  end)
  return bytes
end

---@param folder string
---@return true?
---@return string? err
local function list_contents(folder)
  local lines = {}
  for i, file in ipairs(dir.getallfiles(folder)) do
    lines[i] = ("%d %s\0"):format(lfs.attributes(file, "size"), file:sub(#folder + 1))
  end
  return core.write_file(folder .. CONTENTS, table.concat(lines))
end

---@param entry string
---@return boolean
local function is_whole(entry)
  local contents = utils.readfile(entry .. CONTENTS, true)
  for size, name in (contents or ""):gmatch "(%d+) ([^\0]*)" do
    if lfs.attributes(entry .. name, "size") ~= tonumber(size) then return false end
  end
  return contents ~= nil
end

---@param entry string
local function remove(entry)
  local doomed = entry .. ".old"
  if os.rename(entry, doomed) then core.remove_tree(doomed) end
end

---@param root string
local function trim(root)
  local entries = {}
  for name in lfs.dir(root) do
    local used = name:find "^%x+" and lfs.attributes(root .. "/" .. name, "modification")
    if used then entries[#entries + 1] = { path = root .. "/" .. name, used = used } end
  end
  table.sort(entries, function(a, b) return a.used > b.used end)
  local bytes = 0
  for count, entry in ipairs(entries) do
    bytes = bytes + weigh(entry.path)
    local is_unwanted = count > M.MOST_ENTRIES or bytes > M.MOST_BYTES or entry.path:find "%.[^/]*$"
    if is_unwanted and entry.used < os.time() - GRACE_SECONDS then remove(entry.path) end
  end
end

---The folder for some inputs. If there is none, `fill` is given an empty one to fill.
---@param inputs string[] all that decides what the folder holds
---@param fill fun(folder: string): any, string? returns nil and a message if it fails
---@return string? folder
---@return string? err
function M.fetch(inputs, fill)
  local root, problem = M.folder()
  if not root then return nil, problem end
  local hashes = {}
  for i, input in ipairs(inputs) do hashes[i] = core.hash(input) end
  local entry = root .. "/" .. core.hash(table.concat(hashes))
  if is_whole(entry) then
    lfs.touch(entry)
    return entry
  end

  local draft, no_draft = core.make_temporary_folder(entry .. ".")
  if not draft then return nil, "cannot write to the cache: " .. no_draft end
  local _cleanup <close> = defer(function() core.remove_tree(draft) end)
  local filled, failure = fill(draft)
  if not filled then return nil, failure end
  local listed, unlisted = list_contents(draft)
  if not listed then return nil, "cannot write to the cache: " .. unlisted end
  if lfs.attributes(entry) and not is_whole(entry) then remove(entry) end
  -- If this fails because another process was quicker, its entry is as good as ours.
  local renamed, not_renamed = os.rename(draft, entry)
  if not renamed and not lfs.attributes(entry) then return nil, "cannot write to the cache: " .. not_renamed end
  trim(root)
  return entry
end

return M
