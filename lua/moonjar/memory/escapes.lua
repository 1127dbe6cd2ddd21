-- The escape report: the VM's counts for each stack, added up by the program's line.
local shares = require "moonjar.memory.shares"
local tabulate = require "moonjar.tabulate"
local words = require "moonjar.words"

local M = {}

---The objects of one class that one line made, itself or through the JDK.
---@class moonjar.Escape
---@field class string
---@field site? string as in a stack trace; nil for locks that were made elsewhere, which have no other counts
---@field method? string
---@field line? integer
---@field count integer
---@field bytes integer
---@field frame integer objects that have not left the frame that made them
---@field thread integer those that have, but that no other thread could reach
---@field escaped integer the rest
---@field locks integer times that one was locked
---@field locked integer objects that were
---@field shared integer those that more than one thread locked

local COUNTS = { "frame", "thread", "escaped", "locks", "locked", "shared" }

local Report = { __name = "moonjar.Escapes" }

function Report.__tostring(rows)
  return tabulate.format(rows, { "bytes", "frame", "thread", "escaped", "locks", "locked", "shared", "class", "site" })
end

---@param share moonjar.Share
---@return moonjar.SiteFrame? frame the innermost that is not the JDK's
local function maker_of(share)
  for _, frame in ipairs(share.site or {}) do
    if frame.origin ~= "jdk" then return frame end
  end
end

---@param machine moonjar.Machine
---@return moonjar.Escape[] rows biggest first
function M.report(machine)
  local rows = {}
  local function key_of(share)
    local frame = maker_of(share)
    return ("%s %s"):format(share.class, frame and words.frame(frame))
  end
  for i, sum in ipairs(shares.merge(machine:escapes(), key_of)) do
    local frame = maker_of(sum.members[1])
    local row = { class = sum.members[1].class, count = sum.count, bytes = sum.bytes }
    if frame then row.site, row.method, row.line = words.frame(frame), frame.method, frame.line end
    for _, name in ipairs(COUNTS) do
      row[name] = 0
      for _, share in ipairs(sum.members) do row[name] = row[name] + share[name] end
    end
    rows[i] = row
  end
  return setmetatable(rows, Report)
end

return M
