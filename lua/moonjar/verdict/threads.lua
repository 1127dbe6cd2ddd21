-- The verdict's findings for threads: who started them, and what they wait for.
local shares = require "moonjar.memory.shares"
local words = require "moonjar.words"

local M = {}

local MOST_FINDINGS, MANY = 3, 32

---@param frame moonjar.SiteFrame
---@return any whether it is only the means of waiting, and says nothing of the reason
local function is_plumbing(frame)
  return frame.class:find "^java%.util%.concurrent%.locks%." or frame.class:find "^jdk%.internal%."
    or frame.class == "java.lang.Object" or frame.class == "java.util.concurrent.ForkJoinPool"
end

---@param thread moonjar.ThreadShare
---@return string text such as "parked in LinkedBlockingQueue.take"
function M.activity(thread)
  local stack = thread.stack or {}
  local nearest = stack[shares.culprit(stack)]
  local own = nearest and nearest.origin == "own" and nearest
  for _, frame in ipairs(stack) do
    if frame == own then break end
    if not is_plumbing(frame) then
      local text = ("%s in %s.%s"):format(thread.state, words.simple(frame.class), frame.method)
      return own and ("%s, at %s"):format(text, words.frame(own)) or text
    end
  end
  return own and ("%s at %s"):format(thread.state, words.frame(own)) or thread.state
end

---@param threads moonjar.ThreadShare[]
---@param least integer threads
---@return moonjar.Finding[]
function M.findings(threads, least)
  local findings = {}
  local function starter(thread) return shares.line_of(thread.site) end
  for _, sum in ipairs(shares.merge(threads, starter)) do
    if sum.count >= least and #findings < MOST_FINDINGS then
      local activities = {}
      for i, same in ipairs(shares.merge(sum.members, M.activity)) do
        activities[i] = { text = same.key, count = same.count }
      end
      findings[#findings + 1] = {
        bytes = sum.bytes, count = sum.count, noun = "thread", paths = {}, activities = activities,
        detail = ('named like "%s"'):format(sum.members[1].name), sites = shares.by_line(sum.members),
      }
    end
  end
  return findings
end

---@param view moonjar.Evidence
---@param is_short boolean
---@return moonjar.Section
function M.examine(view, is_short)
  local threads = view.census:threads()
  local least = math.max(#threads // 10, is_short and 1 or MANY)
  return {
    area = "threads", bytes = shares.total(threads), count = #threads, holds = {},
    findings = M.findings(threads, least),
  }
end

---The threads that keep a deadlocked program from ending, or wait for a lock. Those that wait alike are told once.
---@param census moonjar.Census
---@return { name: string, count: integer, activity: string, lock: string?, owner: string?, owner_has_ended: boolean }[]
function M.stuck(census)
  local function likeness(thread)
    local matters = thread.lock_owner or not thread.is_daemon and thread.stack
    return matters and ("%s %s"):format(M.activity(thread), thread.lock_owner)
  end
  local stuck, locked = {}, 0
  for _, sum in ipairs(shares.merge(census:threads(), likeness)) do
    local thread = sum.members[1]
    locked = locked + (thread.lock_owner and 1 or 0)
    table.insert(stuck, thread.lock_owner and locked or #stuck + 1, {
      name = thread.name, count = sum.count, activity = M.activity(thread), lock = thread.awaited,
      owner = thread.lock_owner, owner_has_ended = thread.lock_owner_has_ended,
    })
  end
  return stuck
end

return M
