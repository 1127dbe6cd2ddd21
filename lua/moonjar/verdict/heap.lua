-- The verdict's findings for the heap.
local holders = require "moonjar.memory.holders"
local shares = require "moonjar.memory.shares"

local M = {}

local MOST_FINDINGS, MOST_HOLDERS = 4, 3
local LEAST_PART = 20 -- a finding has at least one part in this many of the live heap
local MUCH = 1 << 20

---@param census moonjar.Census
---@param group moonjar.Group
---@param after? integer count only the sites of objects with greater ids
---@return moonjar.Finding
function M.finding(census, group, after)
  return {
    bytes = group.total_bytes, count = group.total_count, noun = "object", hold = group.hold, paths = {},
    classes = shares.sort(census:classes(group.id)), sites = shares.by_line(census:sites(group.id, after)),
  }
end

---@param view moonjar.Evidence
---@param is_short boolean
---@return moonjar.Section
function M.examine(view, is_short)
  local census, usage = view.census, view.memory.heap
  local holds, all = census:totals(), census:group(0)
  holds.garbage = usage.used - all.total_bytes
  local least = math.max(all.total_bytes // LEAST_PART, is_short and 1 or MUCH)
  local findings = {}
  for i, suspect in ipairs(holders.suspects(census:groups(least))) do
    -- What the VM itself holds is the JDK at rest.
    local is_rest = suspect.holder.kind == "vm" and suspect.holder.total_bytes < MUCH
    local is_minor = #findings > 0 and suspect.holder.total_bytes * LEAST_PART < findings[1].bytes * 2
    if #findings < MOST_FINDINGS and not is_rest and not is_minor then
      local finding = M.finding(census, suspect.holder)
      finding.hold = suspect.leaf.hold
      finding.paths = holders.of_suspect(view.machine, census, suspect, i == 1 and MOST_HOLDERS or 1)
      findings[#findings + 1] = finding
    end
  end
  if #findings == 0 and (is_short or all.total_bytes > 4 * MUCH) then findings[1] = M.finding(census, all) end
  return { area = "heap", bytes = usage.used, max = usage.max, holds = holds, findings = findings }
end

return M
