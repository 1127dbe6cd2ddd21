-- Lays rows out in columns.
local core = require "moonjar.core"

local M = {}

---Control characters are shown as escapes, so that a Java string cannot move the cursor or break a row.
---@param value any
---@return string
function M.cell(value)
  if value == nil then return "" end
  local text = math.type(value) == "float" and ("%.6g"):format(value) or tostring(value)
  return (text:gsub("[\0-\31\127]", function(control) return ("\\x%02x"):format(control:byte()) end))
end

---Every key of the rows: positions in order, then the names of text, then the other names.
---@param rows table[]
---@return any[]
function M.columns(rows)
  local columns, ranks = {}, {}
  for _, row in ipairs(rows) do
    for key, value in pairs(row) do
      if not ranks[key] then
        columns[#columns + 1] = key
        ranks[key] = type(key) == "number" and 1 or type(value) == "string" and 2 or 3
      end
    end
  end
  table.sort(columns, function(a, b)
    if ranks[a] ~= ranks[b] then return ranks[a] < ranks[b] end
    if ranks[a] == 1 then return a < b end
    return tostring(a) < tostring(b)
  end)
  return columns
end

---The cells of one column, its heading first, padded to one width. Amounts line up on the right.
---@param rows table[]
---@param column any
---@return string[]
local function lay_out(rows, column)
  local cells = { [0] = type(column) == "number" and "" or M.cell(column) }
  local width, amounts = core.width(cells[0]), true
  for i, row in ipairs(rows) do
    cells[i] = M.cell(row[column])
    width = math.max(width, core.width(cells[i]))
    amounts = amounts and (cells[i] == "" or cells[i]:find "^[-+]?%d[%d.,]*%s?[%a%%]?%a?$" ~= nil)
  end
  for i = 0, #rows do
    local padding = (" "):rep(width - core.width(cells[i]))
    cells[i] = amounts and padding .. cells[i] or cells[i] .. padding
  end
  return cells
end

---@param rows table[] records, which get a heading, or lists
---@param columns? any[] the keys to show, in order
---@return string text with no newline at its end
function M.format(rows, columns)
  local laid_out, lines = {}, {}
  for i, column in ipairs(columns or M.columns(rows)) do laid_out[i] = lay_out(rows, column) end
  for i = 0, #rows do
    local cells = {}
    for j, column in ipairs(laid_out) do cells[j] = column[i] end
    local line = table.concat(cells, "  "):match "^(.*%S)"
    if line or i > 0 then lines[#lines + 1] = line or "" end
  end
  return table.concat(lines, "\n")
end

return M
