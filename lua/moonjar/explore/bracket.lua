-- The state of a search for the least number that passes. It starts at a guess, takes growing strides until it has
-- crossed the answer, and then bisects. A bracket never changes: each result gives a narrower one.
local List = require "pl.List"

local STRIDE_GROWTH = 2

---@class moonjar.Bracket
---@field fails integer the greatest number that does
---@field passes integer the least so far, which is the answer once there is no `at`
---@field at? integer the number to try next
---@field stride integer
---@field is_hopeful boolean whether `at` is more likely to pass than to fail
local Bracket = {}
Bracket.__index = Bracket

---@param fails integer
---@param passes integer
---@param at integer
---@param stride? integer
---@param has_passed? boolean the last number that was tried
---@return moonjar.Bracket
function Bracket.new(fails, passes, at, stride, has_passed)
  if at <= fails or at >= passes then at, stride = (fails + passes) // 2, passes end
  return setmetatable({
    fails = fails, passes = passes, at = passes - fails > 1 and at or nil, stride = stride or 1,
    is_hopeful = not has_passed,
  }, Bracket)
end

---@param has_passed boolean what came of `at`
---@return moonjar.Bracket
function Bracket:after(has_passed)
  local at, stride = self.at --[[@as integer]], self.stride
  if has_passed then return Bracket.new(self.fails, at, at - stride, stride * STRIDE_GROWTH, true) end
  return Bracket.new(at, self.passes, at + stride, stride * STRIDE_GROWTH, false)
end

---Goes on as far as results are known. Those that are off its path do not count, so they cannot change the answer.
---@param known fun(at: integer): boolean? whether a number passes
---@return moonjar.Bracket
function Bracket:follow(known)
  local bracket = self
  while bracket.at and known(bracket.at) ~= nil do bracket = bracket:after(known(bracket.at) --[[@as boolean]]) end
  return bracket
end

---The numbers that it may need soon, the surest first.
---@param known fun(at: integer): boolean?
---@param count integer
---@return table list
function Bracket:foresee(known, count)
  local wanted, futures = List(), List { self }
  for _, future in ipairs(futures) do
    local bracket = future:follow(known)
    if bracket.at and #wanted < count then
      wanted:append(bracket.at)
      futures:append(bracket:after(bracket.is_hopeful)):append(bracket:after(not bracket.is_hopeful))
    end
  end
  return wanted
end

return Bracket
