-- Adding up amounts of memory: by class, by the user's line, or by anything else.
local words = require "moonjar.words"

local M = {}

---@class moonjar.SiteFrame
---@field class string
---@field method string
---@field file? string
---@field line? integer
---@field origin "jdk"|"library"|"own"
---@field follows_gap? boolean frames were left out just before it

---An amount of memory, and what it has in common.
---@class moonjar.Share
---@field count integer
---@field bytes integer
---@field class? string
---@field site? moonjar.SiteFrame[] innermost first

---@class moonjar.Sum: moonjar.Share
---@field key any
---@field members table[] biggest first

local RANKS = { jdk = 1, library = 2, own = 3 }

---Sorts in place, biggest first. Ties are broken by name, so that the order is the same on every run.
---@generic T: moonjar.Share
---@param shares T[]
---@return T[]
function M.sort(shares)
  local positions = {}
  for i, share in ipairs(shares) do positions[share] = i end
  table.sort(shares, function(a, b)
    if a.bytes ~= b.bytes then return a.bytes > b.bytes end
    if a.class and b.class and a.class ~= b.class then return a.class < b.class end
    return positions[a] < positions[b]
  end)
  return shares
end

---@param shares table[]
---@return integer bytes, integer count
function M.total(shares)
  local bytes, count = 0, 0
  for _, share in ipairs(shares) do bytes, count = bytes + share.bytes, count + (share.count or 1) end
  return bytes, count
end

---Adds up the shares for which `key_of` gives the same. It leaves out those for which it gives nothing.
---@param shares table[]
---@param key_of fun(share: table): any
---@return moonjar.Sum[] sums biggest first
function M.merge(shares, key_of)
  local sums, by_key = {}, {}
  for _, share in ipairs(shares) do
    local key = key_of(share)
    if key and not by_key[key] then
      by_key[key] = { key = key, members = {} }
      sums[#sums + 1] = by_key[key]
    end
    if key then table.insert(by_key[key].members, share) end
  end
  for _, sum in ipairs(sums) do sum.bytes, sum.count = M.total(M.sort(sum.members)) end
  return M.sort(sums)
end

---The innermost frame of the user's own or, failing that, of a library's.
---@param site moonjar.SiteFrame[]
---@return integer position
function M.culprit(site)
  local best = 1
  for i, frame in ipairs(site) do
    if RANKS[frame.origin] > RANKS[site[best].origin] then best = i end
  end
  return best
end

---@param site? moonjar.SiteFrame[]
---@return string? text of its culprit
function M.line_of(site)
  return site and site[1] and words.frame(site[M.culprit(site)])
end

---What one line of the user's code allocated, directly or not.
---@class moonjar.Site: moonjar.Share
---@field frame moonjar.SiteFrame that line
---@field stack moonjar.SiteFrame[] the way through it that allocated most

---@param shares table[]
---@return moonjar.Site[] sites biggest first
function M.by_line(shares)
  local sums = M.merge(shares, function(share) return M.line_of(share.site) end)
  local sites = {}
  for i, sum in ipairs(sums) do
    local ways = M.merge(sum.members, function(share)
      local callee = share.site[M.culprit(share.site) - 1]
      return callee and callee.class .. callee.method or ""
    end)
    local most = ways[1].members[1]
    sites[i] = {
      frame = most.site[M.culprit(most.site)], stack = most.site, class = most.class, count = sum.count,
      bytes = sum.bytes,
    }
  end
  return sites
end

---@param shares table[]
---@param name_of? fun(name: string): string gives the name under which to count a class
---@return moonjar.Share[] classes biggest first
function M.by_class(shares, name_of)
  local classes = {}
  local function key_of(share) return share.class and (name_of and name_of(share.class) or share.class) end
  for i, sum in ipairs(M.merge(shares, key_of)) do
    classes[i] = { class = sum.key, count = sum.count, bytes = sum.bytes }
  end
  return classes
end

---A site in a line or two: the user's line, then what it called and who called it.
---@param site moonjar.Site
---@return string first, string? second
function M.describe(site)
  local position, parts = M.culprit(site.stack), {}
  local function name(frame) return ("%s.%s"):format(words.simple(frame.class), frame.method) end
  -- A string concatenation is a call of the JDK's that the user never wrote.
  local is_through = position > 1 and not site.stack[position - 1].class:find "^java%.lang%.invoke%."
  if is_through then parts[1] = "through " .. name(site.stack[position - 1]) end
  for i = 1, is_through and position - 2 or 0 do
    if site.stack[i].origin == site.stack[position - 1].origin then
      if site.stack[i].line ~= -2 then parts[1] = ("%s, in %s"):format(parts[1], name(site.stack[i])) end
      break
    end
  end
  local outer = site.stack[position + 1]
  if outer and outer.origin == "own" and name(outer) ~= name(site.frame) then
    parts[#parts + 1] = "called from " .. words.frame(outer)
  end
  return words.frame(site.frame), #parts > 0 and table.concat(parts, "; ") or nil
end

return M
