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
local function mend_source(text)
  if text:sub(1, #MARK) ~= MARK then return nil end
  return copy_of(text, function(copy) return core.write_file(copy, text:sub(#MARK + 1)) end)
end

---@param manifest string
---@return string
function M.manifest(manifest)
  return (manifest:gsub("^" .. MARK, "")) .. (manifest:find("[^\r\n\26]", -1) and "\r\n" or "")
end

---@param file string
---@param jar moonjar.Jar
---@return string? copy if it needs one
local function mend_jar(file, jar)
  local clean = M.manifest(jar.manifest)
  local content = clean ~= jar.manifest and require "pl.utils".readfile(file, true)
  if not content then return nil end
  return copy_of(content, function(copy)
    local written = core.write_file(copy, content:sub(jar.start + 1)) and core.write_file(copy .. ".mf", clean)
    local archive <close> = written and core.open_zip(copy, "a") or nil
    return archive and archive:add("META-INF/MANIFEST.MF", copy .. ".mf") and archive:save()
  end)
end

---@class moonjar.CodeFile
---@field source? string
---@field copy? string a clean one, if it needs one
---@field problem? string
---@field is_refused? boolean whether it must be kept from Java, which passes over a jar that is only damaged

---Looks into a source or a jar before Java does.
---@param file string
---@param read_jar? moonjar.JarReader if it is a jar
---@return moonjar.CodeFile
function M.inspect(file, read_jar)
  -- What is read from a pipe would be lost to Java.
  if require "lfs".attributes(file, "mode") ~= "file" then return {} end
  if read_jar then
    local jar = read_jar(file)
    return { copy = mend_jar(file, jar), problem = jar.problem, is_refused = jar.is_past_limit }
  end
  local source, problem = require "moonjar.source".read_file(file)
  return { source = source, copy = source and mend_source(source), problem = problem, is_refused = not source }
end

return M
