-- The verdict on a stack overflow: the cycle that repeats, and the call that entered it.
local words = require "moonjar.words"

local M = {}

-- A frame is part of the cycle if it is there this often, and not far less often than the commonest.
local LEAST_REPEATS, LEAST_PART = 3, 20

---@class moonjar.Overflow
---@field depth integer frames
---@field cycle { frame: moonjar.SiteFrame, count: integer }[] in the order of the calls; empty if nothing repeats
---@field entry moonjar.SiteFrame[] the frames that led into it, innermost first

---@param stack moonjar.SiteFrame[] whole, innermost first
---@return moonjar.Overflow
function M.examine(stack)
  local keys, counts, most = {}, {}, 0
  for i, frame in ipairs(stack) do
    keys[i] = words.frame(frame)
    counts[keys[i]] = (counts[keys[i]] or 0) + 1
    most = math.max(most, counts[keys[i]])
  end
  local least, cycle, outermost = math.max(LEAST_REPEATS, most // LEAST_PART), {}, nil
  for i = #stack, 1, -1 do
    if counts[keys[i]] >= least then
      cycle[#cycle + 1] = { frame = stack[i], count = counts[keys[i]] }
      counts[keys[i]], outermost = 0, outermost or i
    end
  end
  return { depth = #stack, cycle = cycle, entry = table.move(stack, (outermost or 0) + 1, #stack, 1, {}) }
end

return M
