-- A pack: a folder as one zip file, with a manifest that lists what is in it. docs/exploring.md has the format.
local core = require "moonjar.core"
local dir = require "pl.dir"
local json = require "dkjson"
local path = require "pl.path"
local utils = require "pl.utils"

local M = {}

M.VERSION = 1
local MANIFEST = "moonjar-pack.json"
local LARGEST_MANIFEST, LARGEST_FILE, LARGEST_PACK = 64 << 20, 1 << 30, 4 << 30
local LONGEST_NAME = 4096

---@class moonjar.Manifest
---@field format integer
---@field versions { moonjar: string, jdk: string }
---@field script string its absolute path when it was packed, as is `cwd`
---@field cwd string
---@field args string[]
---@field exit_code integer the script's
---@field files { name: string, size: integer, hash: string }[]
---@field folders string[]

local FIELDS = {
  versions = "table", script = "string", cwd = "string", args = "table", exit_code = "number", files = "table",
  folders = "table",
}

---@param jdk moonjar.Jdk
---@return { moonjar: string, jdk: string }
function M.versions(jdk)
  return { moonjar = core.version, jdk = jdk.release.JAVA_RUNTIME_VERSION or jdk.release.JAVA_VERSION }
end

---Raises an error if it cannot.
---@param archive moonjar.Zip
---@param root string
---@param manifest moonjar.Manifest
local function fill(archive, root, manifest)
  local total = 0
  for file, is_folder in dir.dirtree(root) do
    local name, size = file:sub(#root + 2), path.getsize(file)
    total = total + size
    if size > LARGEST_FILE or total > LARGEST_PACK then
      error(("%s does not fit: a pack holds 4 GB, in files of at most 1 GB"):format(name:match "/.*"))
    elseif is_folder then
      table.insert(manifest.folders, name)
    else
      table.insert(manifest.files, { name = name, size = size, hash = core.hash(assert(utils.readfile(file, true))) })
      assert(archive:add(name, file))
    end
  end
  assert(core.write_file(root .. "/" .. MANIFEST, json.encode(manifest, { indent = true })))
  assert(archive:add(MANIFEST, root .. "/" .. MANIFEST))
end

---@param zip string is replaced only once the new one is whole
---@param root string
---@param manifest moonjar.Manifest whose `format`, `files` and `folders` it fills in
---@return true?
---@return string? err
function M.write(zip, root, manifest)
  manifest.format, manifest.files, manifest.folders = M.VERSION, {}, {}
  local archive <close>, problem = core.open_zip(zip, "w")
  if not archive then return nil, problem end
  local filled, unfilled = pcall(fill, archive, root, manifest)
  if not filled then return nil, (tostring(unfilled):gsub("^%S+%.lua:%d+: ", "")) end
  return archive:save()
end

---Whether a name stays beneath the folder that it is added to.
---@param name any
---@return boolean
local function is_confined(name)
  return type(name) == "string" and name:find "^[^/]" ~= nil and not name:find "\0"
    and not ("/" .. name .. "/"):find "/%.%./"
end

---@param manifest any
---@return string? problem
local function check(manifest)
  if type(manifest) ~= "table" or math.type(manifest.format) ~= "integer" then return "its manifest is damaged" end
  if manifest.format ~= M.VERSION then
    return ("it is in format %d, and moonjar %s reads format %d"):format(manifest.format, core.version, M.VERSION)
  end
  for name, kind in pairs(FIELDS) do
    if type(manifest[name]) ~= kind then return "its manifest has no " .. name end
  end
  for _, argument in ipairs(manifest.args) do
    if type(argument) ~= "string" then return "its manifest has an argument that is not text" end
  end
  local names, total = { "files" .. manifest.script, "files" .. manifest.cwd }, 0
  table.move(manifest.folders, 1, #manifest.folders, #names + 1, names)
  for _, file in ipairs(manifest.files) do
    if type(file) ~= "table" or math.type(file.size) ~= "integer" or file.size < 0 or file.size > LARGEST_FILE then
      return "its manifest has a bad entry for a file"
    end
    names[#names + 1], total = file.name or false, total + file.size
  end
  for _, name in ipairs(names) do
    if type(name) == "string" and #name > LONGEST_NAME then return "its manifest has a name too long for a file" end
    if not is_confined(name) then return ("the name %s leads out of it"):format(require "moonjar.caller".show(name)) end
  end
  return total > LARGEST_PACK and "it unpacks to more than 4 GB" or nil
end

---Unpacks only what the manifest lists, and only as plain files and folders, so nothing can lead out of `root`.
---@param zip string
---@param root string an empty folder
---@return moonjar.Manifest?
---@return string? err
---@return boolean? is_sound whether the fault is the host's, and not the pack's
function M.read(zip, root)
  local archive <close>, unopened = core.open_zip(zip)
  if not archive then return nil, unopened end
  local text, unread = archive:read(MANIFEST, LARGEST_MANIFEST)
  if not text then return nil, ("%s: %s"):format(MANIFEST, unread) end
  local _, manifest = pcall(json.decode, text)
  local problem = check(manifest)
  if problem then return nil, problem end
  for _, folder in ipairs(manifest.folders) do
    local made, unmade = dir.makepath(root .. "/" .. folder)
    if not made then return nil, unmade, true end
  end
  for _, file in ipairs(manifest.files) do
    text, problem = archive:read(file.name, file.size)
    if text and core.hash(text) ~= file.hash then problem = "it is not what was packed" end
    if not text or problem then return nil, ("%s: %s"):format(file.name, problem) end
    local written, unwritten = core.write_file(root .. "/" .. file.name, text)
    if not written then return nil, unwritten, path.isdir(path.dirname(root .. "/" .. file.name)) end
  end
  if not path.isfile(root .. "/files" .. manifest.script) then return nil, "it lacks the script " .. manifest.script end
  if not path.isdir(root .. "/files" .. manifest.cwd) then return nil, "it lacks the folder " .. manifest.cwd end
  return manifest
end

return M
