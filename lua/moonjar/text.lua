-- Makes any bytes fit for a document.
local M = {}

---@param bytes string
---@return string
local function escape(bytes)
  return (bytes:gsub(".", function(byte) return ("\\x%02x"):format(byte:byte()) end))
end

---Shows as escapes what is not UTF-8, and the characters that XML forbids.
---@param text string
---@return string
function M.printable(text)
  local pieces, at = {}, 1
  while true do
    local _, bad = utf8.len(text, at)
    pieces[#pieces + 1] = text:sub(at, (bad or 0) - 1)
    if not bad then break end
    pieces[#pieces + 1], at = escape(text:sub(bad, bad)), bad + 1
  end
  return (table.concat(pieces):gsub("[\0-\8\11\12\14-\31]", escape):gsub("\xef\xbf[\xbe\xbf]", escape))
end

return M
