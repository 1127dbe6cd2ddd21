-- Java refuses a source file or a manifest that starts with a byte-order mark, and skips a manifest's last line if no
-- newline ends it. Editors save both, so Java is given a clean copy from the cache, mounted over the file.
local core = require "moonjar.core"

local M = {}

local MARK = "\u{FEFF}"

---@param original string
---@param write fun(copy: string): any
---@return string? copy nil if it cannot be made, which leaves Java to say what is wrong
local function copy_of(original, write)
  local entry = require "moonjar.cache".fetch({ "mended", original }, function(folder)
    return write(folder .. "/clean")
  end)
  return entry and entry .. "/clean"
end

---@param text string Java source
---@return string? copy if it needs one
function M.source(text)
  if text:sub(1, #MARK) ~= MARK then return nil end
  return copy_of(text, function(copy) return core.write_file(copy, text:sub(#MARK + 1)) end)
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
  local content = clean ~= manifest and require "pl.utils".readfile(file, true)
  if not content then return nil end
  return copy_of(content, function(copy)
    local written = core.write_file(copy, content) and core.write_file(copy .. ".mf", clean)
    local archive <close> = written and core.open_zip(copy, "a") or nil
    return archive and archive:add("META-INF/MANIFEST.MF", copy .. ".mf") and archive:save()
  end)
end

return M
