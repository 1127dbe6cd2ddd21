-- Draws a plot in text: a bar for each value if there are few, or else a field of marks.
local size = require "moonjar.size"
local tabulate = require "moonjar.tabulate"

local M = {}

local MOST_BARS, BAR_WIDTH = 40, 40
local WIDTH, HEIGHT = 64, 12
local EIGHTHS = { [0] = "", "▏", "▎", "▍", "▌", "▋", "▊", "▉" }

---One for each series, so there can be no more series than these.
M.MARKS = { "●", "○", "+", "×", "□", "△", "◇", "*" }

---@class moonjar.Series
---@field name string
---@field values (number|false)[] one for each of the chart's `labels`; false where a row has none

---@class moonjar.Chart
---@field title string
---@field x string the name of that axis
---@field labels (number|string)[]
---@field numeric boolean whether every label is a number
---@field series moonjar.Series[]
---@field unit? string

---@param chart moonjar.Chart
---@param value number
---@return string
local function amount(chart, value)
  if chart.unit == "bytes" then return size.format(math.floor(value)) end
  return tabulate.cell(value) .. (chart.unit and " " .. chart.unit or "")
end

---@param lists (number|false)[][]
---@return number least, number most
local function extent(lists)
  local least, most = math.huge, -math.huge
  for _, list in ipairs(lists) do
    for _, value in ipairs(list) do
      if value then least, most = math.min(least, value), math.max(most, value) end
    end
  end
  return least, most
end

---Which of `steps` + 1 even steps from `least` to `most` is nearest.
---@param value number
---@param least number
---@param most number
---@param steps integer
---@return integer
local function scale(value, least, most, steps)
  return most > least and math.floor((value + 0.0 - least) / (most + 0.0 - least) * steps + 0.5) or 0
end

---@param chart moonjar.Chart
---@param least number
---@param most number
---@return string
local function draw_bars(chart, least, most)
  local rows = {}
  for i, label in ipairs(chart.labels) do
    for j, series in ipairs(chart.series) do
      local value, row = series.values[i], { j == 1 and label or "" }
      if #chart.series > 1 then row[2] = series.name end
      local eighths = value and scale(value, least, most, BAR_WIDTH * 8) or 0
      row[#row + 1] = value and amount(chart, value) or ""
      row[#row + 1] = ("█"):rep(eighths // 8) .. EIGHTHS[eighths % 8]
      rows[#rows + 1] = row
    end
  end
  return tabulate.format(rows)
end

---@param chart moonjar.Chart
---@param least number
---@param most number
---@return string
local function draw_marks(chart, least, most)
  local field, legend, first, last = {}, {}, extent { chart.labels }
  for y = 0, HEIGHT do field[y] = require "pl.tablex".new(WIDTH + 1, " ") end
  for j, series in ipairs(chart.series) do
    legend[j] = M.MARKS[j] .. " " .. tabulate.cell(series.name)
    for i, value in ipairs(series.values) do
      local x = scale(chart.labels[i] --[[@as number]], first, last, WIDTH) + 1
      if value then field[scale(value, least, most, HEIGHT)][x] = M.MARKS[j] end
    end
  end
  local rows = {}
  for y = HEIGHT, 0, -1 do
    local tick = y % (HEIGHT // 2) == 0 and amount(chart, least + (most - least) * y / HEIGHT)
    rows[#rows + 1] = { tick or "", (tick and "┤" or "│") .. table.concat(field[y]) }
  end
  local left, right = tabulate.cell(first), tabulate.cell(last)
  rows[#rows + 1] = { "", "└" .. ("─"):rep(WIDTH + 1) }
  rows[#rows + 1] = { "", " " .. left .. (" "):rep(WIDTH + 1 - #left - #right) .. right }
  if #legend > 1 then rows[#rows + 1] = { "", " " .. table.concat(legend, "   ") } end
  return tabulate.format(rows)
end

---@param chart moonjar.Chart
---@return string text with no newline at its end
function M.format(chart)
  local lists = { { 0 } }
  for j, series in ipairs(chart.series) do lists[j + 1] = series.values end
  local draw = chart.numeric and #chart.labels * #chart.series > MOST_BARS and draw_marks or draw_bars
  return tabulate.cell(chart.title) .. "\n" .. draw(chart, extent(lists))
end

return M
