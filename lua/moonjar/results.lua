-- Shows a script's rows as a table, a plot or a CSV file. Each also goes into the report, if one is being written.
local caller = require "moonjar.caller"
local journal = require "moonjar.journal"
local tabulate = require "moonjar.tabulate"

local M = {}

---@param rows any
---@param columns any
---@return any[] columns
local function check_rows(rows, columns)
  if type(rows) ~= "table" then caller.raise("expected a list of rows, not %s", caller.show(rows)) end
  for i, row in ipairs(rows) do
    if type(row) ~= "table" then caller.raise("row %d must be a table, not %s", i, caller.show(row)) end
  end
  if columns ~= nil and type(columns) ~= "table" then
    caller.raise("expected a list of columns, not %s", caller.show(columns))
  end
  return columns or tabulate.columns(rows)
end

---@param rows table[]
---@param columns any[]
---@param to_cell fun(value: any): string
---@return string[][] lines
---@return string[]? heading nil if the rows are lists
local function to_cells(rows, columns, to_cell)
  local lines, heading, named = {}, {}, false
  for j, column in ipairs(columns) do heading[j], named = to_cell(column), named or type(column) ~= "number" end
  for i, row in ipairs(rows) do
    lines[i] = {}
    for j, column in ipairs(columns) do lines[i][j] = to_cell(row[column]) end
  end
  return lines, named and heading or nil
end

---@param rows table[]
---@param columns any[]
---@param title? string
local function record_table(rows, columns, title)
  if not journal.current then return end
  local lines, heading = to_cells(rows, columns, tabulate.cell)
  journal.add { kind = "table", title = title, heading = heading, rows = lines }
end

---@param rows table[]
---@param columns? any[]
function M.table(rows, columns)
  columns = check_rows(rows, columns)
  print(tabulate.format(rows, columns))
  record_table(rows, columns)
end

---A field as RFC 4180 has it. A spreadsheet would run text that starts like a formula, so that gets an apostrophe.
---@param value any
---@return string
local function to_field(value)
  local text = value == nil and "" or tostring(value)
  if text:find "^[=+%-@\t\r]" and not tonumber(text) then text = "'" .. text end
  return text:find '[",\r\n]' and '"' .. text:gsub('"', '""') .. '"' or text
end

---@param path string
---@param rows table[]
---@param columns? any[]
function M.csv(path, rows, columns)
  if type(path) ~= "string" then caller.raise("expected the path of a file, not %s", caller.show(path)) end
  columns = check_rows(rows, columns)
  local lines, heading = to_cells(rows, columns, to_field)
  local text = { heading and table.concat(heading, ",") .. "\r\n" }
  for _, line in ipairs(lines) do text[#text + 1] = table.concat(line, ",") .. "\r\n" end
  local file = require "pl.path".abspath(path, caller.folder())
  local written, problem = require "moonjar.core".write_file(file, table.concat(text))
  if not written then caller.raise("cannot write %s", problem) end
  record_table(rows, columns, path)
end

---@class moonjar.Plot
---@field rows table[] records
---@field x string the key of each row's label, or of its place along the axis
---@field y string|string[] the key of each series
---@field title? string by default, made from the keys
---@field unit? string of the values; "bytes" are shown as sizes

local PLOT_KEYS = { "rows", "x", "y", "title", "unit" }

---@param value any
---@return boolean
local function is_finite(value)
  return type(value) == "number" and math.abs(value) < 2 ^ 63
end

---@param rows table[]
---@param key any
---@return moonjar.Series
local function to_series(rows, key)
  local values, found = {}, false
  for i, row in ipairs(rows) do
    values[i], found = row[key] or false, found or row[key]
    if values[i] and not is_finite(values[i]) then
      caller.raise("%s of row %d must be a number, not %s", key, i, caller.show(values[i]))
    end
  end
  if not found then caller.raise("y: no row has %s", caller.show(key)) end
  return { name = tostring(key), values = values }
end

---@param plot moonjar.Plot
function M.plot(plot)
  if type(plot) ~= "table" then caller.raise("expected {rows =, x =, y =}, not %s", caller.show(plot)) end
  for key in pairs(plot) do
    if not require "pl.tablex".find(PLOT_KEYS, key) then
      caller.raise("unknown option %s; the options are %s", key, table.concat(PLOT_KEYS, ", "))
    end
  end
  check_rows(plot.rows, {})
  local drawing = require "moonjar.plot"
  local y = plot.y ---@type any
  local keys = type(y) == "table" and y or { y }
  if #keys == 0 or #keys > #drawing.MARKS then caller.raise("y: expected from 1 to %d keys", #drawing.MARKS) end
  local chart = { kind = "plot", x = tostring(plot.x), labels = {}, numeric = true, series = {} }
  for i, row in ipairs(plot.rows) do
    local label = row[plot.x]
    if label == nil then caller.raise("x: row %d has no %s", i, caller.show(plot.x)) end
    chart.labels[i], chart.numeric = is_finite(label) and label or tostring(label), chart.numeric and is_finite(label)
  end
  for j, key in ipairs(keys) do chart.series[j] = to_series(plot.rows, key) end
  chart.title = tostring(plot.title or ("%s by %s"):format(table.concat(keys, ", "), chart.x))
  chart.unit = plot.unit and tostring(plot.unit)
  print(drawing.format(chart))
  journal.add(chart)
end

return M
