-- Java refuses a source file or a manifest that starts with a byte-order mark, and skips a manifest's last line if no
-- newline ends it. Editors save both, so Java is given a clean copy from the cache, mounted over the file.
local core = require "moonjar.core"

local M = {}

local MARK = "\u{FEFF}"

---@param file string
---@param change fun(folder: string, content: string): any writes `clean` in the folder
---@return string? copy nil if it cannot be made, which leaves Java to say what is wrong
local function copy_of(file, change)
  local content = require "pl.utils".readfile(file, true)
  local entry = content and require "moonjar.cache".fetch({ "mended", content }, function(folder)
    return change(folder, content)
  end)
  return entry and entry .. "/clean"
end

---@param file string Java source
---@return string? copy if it needs one
function M.source(file)
  local reader <close> = io.open(file, "rb")
  -- What is read from a pipe would be lost to Java.
  if not (reader and reader:seek() and reader:read(#MARK) == MARK) then return nil end
  return copy_of(file, function(folder, content) return core.write_file(folder .. "/clean", content:sub(#MARK + 1)) end)
end

---@param manifest string
---@return string
function M.manifest(manifest)
  return (manifest:gsub("^" .. MARK, "")) .. (manifest:find("[^\r\n\26]", -1) and "\r\n" or "")
end

---@param file string
---@param manifest string the one that it has
---@return string? copy if it needs one
function M.jar(file, manifest)
  local clean = M.manifest(manifest)
  if clean == manifest then return nil end
  return copy_of(file, function(folder, content)
    local written = core.write_file(folder .. "/clean", content) and core.write_file(folder .. "/manifest", clean)
    local archive <close> = written and core.open_zip(folder .. "/clean", "a")
    return archive and archive:add("META-INF/MANIFEST.MF", folder .. "/manifest") and archive:save()
  end)
end

return M
