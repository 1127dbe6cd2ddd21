-- ./dev bench: measures moonjar beside java. Each file in sections/ is one table of results.
local argparse = require "argparse"
local dir = require "pl.dir"
local List = require "pl.List"
local path = require "pl.path"
local paths = require "spec.support.paths"

---@class bench.Column
---@field title string
---@field format? string for the number; without one, the column is a ratio, in which more is better for moonjar

---@class bench.Options
---@field runs integer
---@field java? string another HotSpot to use as the -Xint peer

---@class bench.Section
---@field title string
---@field columns bench.Column[]
---@field cases fun(): { name: string }[]
---@field measure fun(case: any, options: bench.Options): number[] one number for each column

local NAME_WIDTH, COLUMN_WIDTH = 28, 13

---@param name string
---@param cells string[]
local function print_row(name, cells)
  local line = name .. (" "):rep(NAME_WIDTH - #name)
  for _, cell in ipairs(cells) do line = line .. (" "):rep(COLUMN_WIDTH - #cell) .. cell end
  print((line:gsub("%s+$", "")))
  io.flush()
end

---@param name string
---@param columns bench.Column[]
---@param values table<integer, number>
local function print_numbers(name, columns, values)
  local cells = {}
  for i, column in ipairs(columns) do cells[i] = values[i] and (column.format or "%.2fx"):format(values[i]) or "" end
  print_row(name, cells)
end

---@param columns bench.Column[]
---@param rows number[][]
local function print_summary(columns, rows)
  local means, worst = {}, {}
  for i, column in ipairs(columns) do
    if not column.format then
      means[i], worst[i] = 1, math.huge
      for _, row in ipairs(rows) do
        means[i], worst[i] = means[i] * row[i] ^ (1 / #rows), math.min(worst[i], row[i])
      end
    end
  end
  if next(means) then
    print_numbers("geometric mean", columns, means)
    print_numbers("worst", columns, worst)
  end
end

---@param section bench.Section
---@param cases { name: string }[]
---@param options bench.Options
---@return boolean all_measured
local function run_section(section, cases, options)
  print("\n" .. section.title)
  print_row("", List(section.columns):map(function(column) return column.title end))
  local rows = {}
  for _, case in ipairs(cases) do
    local ok, row = pcall(section.measure, case, options)
    if ok then
      rows[#rows + 1] = row
      print_numbers(case.name, section.columns, row)
    else
      print(("%s FAILED: %s"):format(case.name, row))
    end
  end
  -- A mean that leaves out the failures would flatter.
  if #rows == #cases and #rows > 1 then print_summary(section.columns, rows) end
  return #rows == #cases
end

local parser = argparse("./dev bench", "Measures moonjar beside java. In each ratio, more is better for moonjar.")
parser:argument("name", 'A section, such as "startup", or part of a case\'s name. Default: all.'):args "*"
parser:option("--runs", "Take the best of this many runs.", "3"):convert(function(text)
  return text:find "^[1-9]%d*$" and tonumber(text) or nil
end)
parser:option("--java", "Another HotSpot's java, to run with -Xint in place of JDK 17's.")
local options = parser:parse()

local plan, matched = {}, {}
for _, file in ipairs(List(dir.getfiles(paths.root .. "/spec/bench/sections", "*.lua")):sort()) do
  local section_name, section = path.splitext(path.basename(file)), dofile(file)
  local cases = List(section.cases()):filter(function(case)
    local wanted = #options.name == 0
    for _, name in ipairs(options.name) do
      if name == section_name or case.name:find(name, 1, true) then wanted, matched[name] = true, true end
    end
    return wanted
  end)
  if #cases > 0 then plan[#plan + 1] = { section = section, cases = cases } end
end
for _, name in ipairs(options.name) do
  if not matched[name] then parser:error(("no section or case is called %q"):format(name)) end
end

local all_measured = true
for _, step in ipairs(plan) do all_measured = run_section(step.section, step.cases, options) and all_measured end
os.exit(all_measured)
