-- Writes the parts of a verdict that the assertions' messages use too: findings, sites, paths and stacks.
local paths = require "moonjar.memory.path"
local shares = require "moonjar.memory.shares"
local words = require "moonjar.words"

local M = {}

---The most of each thing to show.
---@class moonjar.Detail
---@field findings integer
---@field classes integer
---@field sites integer
---@field paths integer
---@field steps integer
---@field frames integer

---From the fullest to the briefest.
---@type moonjar.Detail[]
M.DETAILS = {
  { findings = 4, classes = 3, sites = 3, paths = 4, steps = 12, frames = 30 },
  { findings = 3, classes = 3, sites = 2, paths = 4, steps = 9, frames = 20 },
  { findings = 2, classes = 2, sites = 2, paths = 4, steps = 8, frames = 12 },
  { findings = 1, classes = 2, sites = 1, paths = 3, steps = 7, frames = 10 },
  { findings = 1, classes = 1, sites = 1, paths = 2, steps = 5, frames = 6 },
  { findings = 1, classes = 0, sites = 1, paths = 1, steps = 3, frames = 4 },
}

-- A class or site is left out if it has less than one part in this many.
local LEAST_PART = 25

M.HOLDS = {
  live = "live", soft = "only softly held", finalizing = "waiting for finalizers",
  garbage = "garbage that waits for a collection", lost = "lost: no live object has the address",
}

local VERBS = { class = "defined", thread = "started", mapping = "mapped" }

---@param finding moonjar.Finding
---@return string
function M.verb(finding)
  return VERBS[finding.noun] or "allocated"
end

---@param finding moonjar.Finding
---@return string text such as "19.4 MB in 300 buffers"
function M.amount(finding)
  local count = words.count(finding.count, finding.noun, finding.noun == "class" and "classes" or nil)
  if finding.count < 1 then return words.bytes(finding.bytes) end -- an array that was replaced by a larger one
  if finding.noun == "thread" then return ("%s (%s of stacks)"):format(count, words.bytes(finding.bytes)) end
  return ("%s in %s"):format(words.bytes(finding.bytes), count)
end

---Adds lines under a label, which only the first of them shows.
---@param lines string[]
---@param label string
---@param added string[]
function M.add(lines, label, added)
  for i, line in ipairs(added) do lines[#lines + 1] = ("    %-13s %s"):format(i == 1 and label or "", line) end
end

---@param list moonjar.Share[] biggest first
---@param most integer
---@return table[] those worth a line
local function biggest(list, most)
  local total, chosen = shares.total(list), {}
  for i = 1, math.min(#list, most) do
    if i == 1 or list[i].bytes * LEAST_PART >= total then chosen[i] = list[i] end
  end
  return chosen
end

---@param sites moonjar.Site[]
---@param most integer
---@param label_of fun(site: moonjar.Site): string
---@return string[]
function M.sites(sites, most, label_of)
  local lines = {}
  for _, site in ipairs(biggest(sites, most)) do
    local first, second = shares.describe(site)
    lines[#lines + 1] = ("%s  %s"):format(first, label_of(site))
    if second then lines[#lines + 1] = "  " .. second end
  end
  return lines
end

---Keeps the root, and the steps just before and after the one most to blame.
---@param path moonjar.Path
---@param most integer
---@return string[]
local function path_lines(path, most)
  local all, holder = paths.fold(path)
  all[holder] = all[holder] .. "  <=="
  local last = math.min(#all, math.max(holder + most // 3, most))
  local first = math.max(2, last - most + 2)
  local lines = { all[1] }
  if first > 2 then lines[2] = ("  ... %s"):format(words.count(first - 2, "step")) end
  for i = first, last do lines[#lines + 1] = "  " .. all[i] end
  return lines
end

---@param list moonjar.Share[]
---@param most integer
---@return string[]
local function class_lines(list, most)
  local lines = {}
  for i, share in ipairs(biggest(list, most)) do
    lines[i] = ("%s %s  (%s)"):format(words.number(share.count), words.class(share.class), words.bytes(share.bytes))
  end
  return lines
end

---@param lines string[] to add to
---@param finding moonjar.Finding
---@param detail moonjar.Detail
function M.finding(lines, finding, detail)
  local title = { M.amount(finding) }
  title[#title + 1] = finding.detail
  title[#title + 1] = finding.hold ~= "live" and M.HOLDS[finding.hold] or nil
  lines[#lines + 1] = "  " .. table.concat(title, ", ")
  M.add(lines, "filled with", class_lines(finding.classes or {}, detail.classes))
  for i, owner in ipairs(biggest(finding.owners or {}, math.min(detail.classes, 1))) do
    M.add(lines, i == 1 and "owned by" or "", { words.class(owner.class) })
  end
  local total = shares.total(finding.sites)
  M.add(lines, M.verb(finding) .. " at", M.sites(finding.sites, detail.sites, function(site)
    return ("%.0f%%"):format(100 * site.bytes / math.max(total, 1))
  end))
  for i, activity in ipairs(finding.activities or {}) do
    if i > detail.sites then break end
    M.add(lines, i == 1 and "now" or "", { ("%s %s"):format(words.number(activity.count), activity.text) })
  end
  for i = 1, math.min(#finding.paths, detail.paths) do
    M.add(lines, i == 1 and "held by" or "and by", path_lines(finding.paths[i], detail.steps))
  end
end

---A stack, whole if it fits. Otherwise it keeps the innermost frames, then the user's own and those they call.
---@param stack moonjar.SiteFrame[]
---@param most integer
---@return string[]
function M.stack(stack, most)
  local lines, shown, count = {}, {}, 0
  local function show(i)
    if count < most and stack[i] and not shown[i] then shown[i], count = true, count + 1 end
  end
  for i = 1, #stack <= most and most or most // 3 do show(i) end
  for i, frame in ipairs(stack) do
    if frame.origin == "own" then
      show(i)
      show(i - 1)
    end
  end
  for i = 1, most // 2 do show(i) end
  local skipped = 0
  for i = 1, #stack + 1 do
    if skipped > 0 and (shown[i] or i > #stack) then
      lines[#lines + 1] = ("... %s"):format(words.count(skipped, "frame"))
    end
    skipped = shown[i] and 0 or skipped + 1
    if shown[i] then lines[#lines + 1] = "at " .. words.frame(stack[i]) end
  end
  return lines
end

return M
