-- Classes, frames and amounts, as messages and answers write them.
local size = require "moonjar.size"
local types = require "moonjar.vm.types"

local M = {}

M.bytes = size.format

---@param count integer
---@return string text such as "1,250,000"
function M.number(count)
  local digits = ("%d"):format(math.abs(count)):reverse():gsub("%d%d%d", "%0,"):reverse():gsub("^,", "")
  return (count < 0 and "-" or "") .. digits
end

---@param count integer
---@param one string
---@param many? string by default `one` and an s
---@return string text such as "3 threads"
function M.count(count, one, many)
  return ("%s %s"):format(M.number(count), count == 1 and one or many or one .. "s")
end

---@param name string as Class.getName gives it
---@return string name as source code writes it, such as "byte[]"
function M.class(name)
  return name:find "^%[" and types.spell(name) or (name:gsub("[/.+]0x%x+$", ""))
end

---@param name string
---@return string name without its package
function M.simple(name)
  return (M.class(name):match "[^.]*$")
end

---@param name string
---@return string pattern that generated names share, such as "jdk.proxy1.$ProxyN"
function M.pattern(name)
  local stem, last = M.class(name):match "^(.*[$._])([^$._]*)$"
  stem, last = stem or "", last or M.class(name)
  -- A generator ends a name with a counter, or with random letters and digits.
  local is_random = stem:find "[$_]$" and (last:find "%d%a" or last:find "^%x+$" and #last > 5
    or #last == 8 and select(2, last:gsub("%u", "")) > 2)
  stem = stem:gsub("%f[%w]%x*%d%x*%f[%W]", "N"):gsub("^jdk%.proxy%d+", "jdk.proxyN")
  return stem .. (is_random and "N" or last:gsub("%d+", "N"))
end

---@param frame moonjar.SiteFrame|moonjar.StackEntry|moonjar.Frame
---@return string text as in a stack trace
function M.frame(frame)
  local place = frame.line == -2 and "Native Method" or frame.file or "Unknown Source"
  if frame.line and frame.line >= 0 then place = ("%s:%d"):format(place, frame.line) end
  return ("%s.%s(%s)"):format(frame.class, frame.method, place)
end

---Joins lines. Control characters are escaped, so that a name from Java cannot move the cursor or add a line.
---@param lines string[]
---@return string
function M.join(lines)
  local escaped = {}
  for i, line in ipairs(lines) do escaped[i] = require "moonjar.tabulate".cell(line) end
  return table.concat(escaped, "\n")
end

return M
