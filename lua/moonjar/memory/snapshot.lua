-- A record of what is live at one moment, and the growth between two.
local caller = require "moonjar.caller"
local holders = require "moonjar.memory.holders"
local paths = require "moonjar.memory.path"
local shares = require "moonjar.memory.shares"
local tabulate = require "moonjar.tabulate"
local words = require "moonjar.words"

local M = {}

M.AREAS = { "heap", "metaspace", "direct", "native", "mapped", "threads" }

local LEAST_PART, MOST_ROWS = 10, 10

---Live bytes in each area, and the number of threads.
---@class moonjar.Totals
---@field heap integer
---@field metaspace integer
---@field direct integer
---@field native integer
---@field mapped integer
---@field threads integer
---@field [string] any

---@class moonjar.Snapshot
---@field totals moonjar.Totals
---@field classes moonjar.Share[] as `vm:histogram` gives them
---@field groups moonjar.Group[]
local Snapshot = { __name = "moonjar.Snapshot" }
Snapshot.__index = Snapshot

---The classes whose live objects changed, with the greatest growth first, and each area's growth.
---@class moonjar.Growth: moonjar.Totals
---@field [integer] moonjar.Share
---@field holders { holder: string, bytes: integer, count: integer }[] the fields under which the heap grew

---@param census moonjar.Census
---@param holds table<moonjar.Hold, boolean> the ways of being held that count
---@return moonjar.Totals
function M.totals(census, holds)
  local totals = { heap = 0, metaspace = 0, direct = 0, native = 0, mapped = 0, threads = #census:threads() }
  local function add(area, hold, bytes) totals[area] = totals[area] + (holds[hold] and bytes or 0) end
  for hold, bytes in pairs(census:totals()) do add("heap", hold, bytes) end
  for _, share in ipairs(require "moonjar.verdict.metaspace".classes(census)) do
    add("metaspace", share.hold, share.bytes)
  end
  for _, block in ipairs(census:blocks(true)) do
    add(require "moonjar.verdict.native".AREAS[block.use], block.hold, block.bytes)
  end
  return totals
end

---@param census moonjar.Census
---@return moonjar.Snapshot
function M.take(census)
  return setmetatable({
    totals = M.totals(census, { live = true, soft = true, finalizing = true, lost = true }),
    classes = shares.sort(census:classes(0)), groups = census:groups(0),
  }, Snapshot)
end

---Where the heap grew between two censuses.
---@param before moonjar.Group[]
---@param after moonjar.Group[]
---@return moonjar.Suspect[] suspects whose groups are the later census's, with their growth for their figures
function M.suspects(before, after)
  local by_key, grown, growth, kept = {}, {}, 0, { [0] = true }
  for _, group in ipairs(before) do by_key[group.key] = group end
  for _, group in ipairs(after) do
    local earlier, change = by_key[group.key], setmetatable({}, { __index = group })
    for _, figure in ipairs { "count", "total_count", "total_bytes" } do
      change[figure] = group[figure] - (earlier and earlier[figure] or 0)
    end
    if change.total_bytes > 0 then grown[#grown + 1] = change end
    if group.parent == 0 then growth = growth + math.max(change.total_bytes, 0) end
  end
  return holders.suspects(require "pl.tablex".filter(grown, function(change)
    kept[change.id] = kept[change.parent] and change.total_bytes * LEAST_PART >= growth
    return kept[change.id]
  end))
end

local Growth = { __name = "moonjar.Growth" }

---@param bytes integer
---@return string
local function signed(bytes)
  return (bytes > 0 and "+" or "") .. words.bytes(bytes)
end

---@param growth moonjar.Growth
---@return string
function Growth.__tostring(growth)
  local areas, rows = {}, {}
  for _, area in ipairs(M.AREAS) do
    if growth[area] ~= 0 or area == "heap" then
      areas[#areas + 1] = area .. " " .. (area == "threads" and ("%+d"):format(growth[area]) or signed(growth[area]))
    end
  end
  local lines = { table.concat(areas, ", ") }
  for i, each in ipairs(growth.holders) do lines[i + 1] = ("%s under %s"):format(signed(each.bytes), each.holder) end
  for i = 1, math.min(#growth, MOST_ROWS) do
    local row = growth[i]
    rows[i] = { class = words.class(row.class), count = ("%+d"):format(row.count), bytes = signed(row.bytes) }
  end
  return words.join(lines) .. (#rows > 0 and "\n" .. tabulate.format(rows, { "bytes", "count", "class" }) or "")
end

---What grew from this snapshot to a later one.
---@param later moonjar.Snapshot
---@return moonjar.Growth
function Snapshot:diff(later)
  if getmetatable(later) ~= Snapshot then caller.raise("diff: expected a snapshot, not %s", caller.show(later)) end
  local changes = table.move(later.classes, 1, #later.classes, 1, {})
  for _, row in ipairs(self.classes) do
    changes[#changes + 1] = { class = row.class, count = -row.count, bytes = -row.bytes }
  end
  local growth = { holders = {} }
  for _, row in ipairs(shares.by_class(changes)) do
    if row.bytes ~= 0 or row.count ~= 0 then growth[#growth + 1] = row end
  end
  for area, amount in pairs(later.totals) do growth[area] = amount - self.totals[area] end
  for i, suspect in ipairs(M.suspects(self.groups, later.groups)) do
    local holder = suspect.holder
    growth.holders[i] = { holder = paths.name(holder), bytes = holder.total_bytes, count = holder.total_count }
  end
  return setmetatable(growth, Growth)
end

return M
