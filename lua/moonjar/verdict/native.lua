-- The verdict's findings for direct buffers, native blocks and mapped files.
local holders = require "moonjar.memory.holders"
local shares = require "moonjar.memory.shares"

local M = {}

local MOST_FINDINGS, LEAST_PART, MUCH = 3, 20, 1 << 20

---The area that each use of a block counts in.
M.AREAS = { direct = "direct", unsafe = "native", library = "native", mapped = "mapped" }

local NOUNS = { direct = "buffer", unsafe = "Unsafe block", library = "native library block", mapped = "mapping" }

---@param census moonjar.Census
---@param ref integer
---@return integer id of the root's group that an object hangs from
local function root_of(census, ref)
  local group = census:group(census:group_of(ref) --[[@as integer]])
  while group.parent ~= 0 do group = census:group(group.parent) end
  return group.id
end

---@param view moonjar.Evidence
---@param area string
---@return moonjar.BlockShare[]
function M.blocks(view, area)
  view.blocks = view.blocks or view.census:blocks(true)
  return require "pl.tablex".filter(view.blocks, function(block) return M.AREAS[block.use] == area end)
end

---@param view moonjar.Evidence
---@param blocks moonjar.BlockShare[]
---@param least integer bytes
---@return moonjar.Finding[]
function M.findings(view, blocks, least)
  local findings = {}
  local function kind_of(block)
    return ("%s %s %s"):format(block.use, block.hold, block.ref and root_of(view.census, block.ref))
  end
  for _, sum in ipairs(shares.merge(blocks, kind_of)) do
    if sum.bytes < least or #findings == MOST_FINDINGS then break end
    local first = sum.members[1]
    findings[#findings + 1] = {
      bytes = sum.bytes, count = sum.count, noun = NOUNS[first.use], hold = first.hold,
      owners = shares.by_class(sum.members), sites = shares.by_line(sum.members),
      paths = first.ref and holders.of_many(view.machine, view.census, sum.members, 1) or {},
    }
  end
  return findings
end

---@param view moonjar.Evidence
---@param is_short boolean
---@param area "direct"|"native"|"mapped"
---@return moonjar.Section
function M.examine(view, is_short, area)
  local blocks, holds = M.blocks(view, area), {}
  local bytes = shares.total(blocks)
  for _, sum in ipairs(shares.merge(blocks, function(block) return block.hold end)) do holds[sum.key] = sum.bytes end
  return {
    area = area, bytes = bytes, max = view.memory[area] and view.memory[area].max, holds = holds,
    findings = M.findings(view, blocks, math.max(bytes // LEAST_PART, is_short and 1 or MUCH)),
  }
end

return M
