-- The verdict's findings for metaspace: the loaders, their classes, who defined those, and what pins each loader.
local holders = require "moonjar.memory.holders"
local shares = require "moonjar.memory.shares"
local words = require "moonjar.words"

local M = {}

local MOST_FINDINGS, MOST_HOLDERS, LEAST_PART, LEAST_KIND = 3, 4, 10, 10

-- Any program loads its own classes and its libraries', so those take more to be worth a word.
local MUCH, MUCH_IF_PERMANENT = 1 << 20, 32 << 20

---@param census moonjar.Census
---@return moonjar.ClassShare[] shares each with its `hold`
function M.classes(census)
  local classes = census:metaspace()
  for _, share in ipairs(classes) do
    local id = share.ref and census:group_of(share.ref)
    local group = id and census:group(id)
    share.hold = share.is_permanent and "live" or group and group.hold or "garbage"
  end
  return classes
end

---Generated classes by the pattern of their names, and those that are one of a kind by their package.
---@param classes moonjar.ClassShare[]
---@return moonjar.Share[]
local function kinds_of(classes)
  local kinds = shares.by_class(classes, words.pattern)
  for _, kind in ipairs(kinds) do
    if kind.count < LEAST_KIND and #kinds > LEAST_KIND then
      kind.class = kind.class:gsub("^%[+L", ""):gsub("[^.]*$", "*")
    end
  end
  return shares.by_class(kinds)
end

---@param view moonjar.Evidence
---@param sum moonjar.Sum of the classes of one kind of loader
---@return moonjar.Finding
local function describe(view, sum)
  local first = sum.members[1]
  local owners = {}
  for i, owner in ipairs(shares.merge(sum.members, function(share) return share.ref end)) do
    owners[i] = { ref = owner.key, count = 1, bytes = owner.bytes }
  end
  local loader = first.loader and words.class(first.loader) or "the boot loader"
  local detail = first.is_permanent and ("in %s, which is never unloaded"):format(loader)
    or first.is_hidden and ("hidden, each with a life of its own, in %s"):format(loader)
    or ("in %s of class %s"):format(words.count(#owners, "loader"), loader)
  return {
    bytes = sum.bytes, count = sum.count, noun = "class", hold = first.hold, detail = detail,
    loader = first.loader, loaders = #owners,
    classes = kinds_of(sum.members), sites = shares.by_line(sum.members),
    paths = first.is_permanent and {} or holders.of_many(view.machine, view.census, owners, MOST_HOLDERS),
  }
end

---@param view moonjar.Evidence
---@param classes moonjar.ClassShare[]
---@param least fun(share: moonjar.ClassShare): integer the bytes that a finding of that kind needs
---@return moonjar.Finding[]
function M.findings(view, classes, least)
  local findings = {}
  local function kind_of(share)
    return ("%s %s %s %s"):format(share.loader, share.hold, share.is_permanent, share.is_hidden)
  end
  for _, sum in ipairs(shares.merge(classes, kind_of)) do
    if sum.bytes >= least(sum.members[1]) and #findings < MOST_FINDINGS then
      -- Classes that could have gone and have not are the likelier fault, even if they are fewer.
      local finding, before = describe(view, sum), findings[1]
      local leads = before and #before.paths == 0 and finding.loaders > 1 and finding.bytes * 4 > before.bytes
      table.insert(findings, leads and 1 or #findings + 1, finding)
    end
  end
  return findings
end

---@param view moonjar.Evidence
---@param is_short boolean
---@return moonjar.Section
function M.examine(view, is_short)
  local classes, holds, usage = M.classes(view.census), {}, view.memory.metaspace
  for _, sum in ipairs(shares.merge(classes, function(share) return share.hold end)) do holds[sum.key] = sum.bytes end
  local function least(share)
    return math.max(usage.used // LEAST_PART, is_short and 1 or share.is_permanent and MUCH_IF_PERMANENT or MUCH)
  end
  return {
    area = "metaspace", bytes = usage.used, committed = usage.committed, max = usage.max, holds = holds,
    findings = M.findings(view, classes, least),
  }
end

return M
