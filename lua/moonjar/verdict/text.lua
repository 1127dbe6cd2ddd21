-- Writes a verdict on one screen: the answer first, then the evidence.
local findings = require "moonjar.verdict.findings"
local outcome = require "moonjar.outcome"
local paths = require "moonjar.memory.path"
local shares = require "moonjar.memory.shares"
local words = require "moonjar.words"

local M = {}

local MOST_LINES, MOST_STUCK = 60, 4

local TITLES = {
  heap = "Heap", metaspace = "Metaspace", direct = "Direct memory", native = "Native memory", mapped = "Mapped files",
  threads = "Threads",
}

---@param finding moonjar.Finding
---@param verdict moonjar.Verdict
---@return string[] sentences that say what it is, what holds it and who made it
local function summarise(finding, verdict)
  local amount, lines = findings.amount(finding), {}
  if finding.hold == "garbage" then
    lines[1] = ("%s: garbage that waits for a collection. This is no leak."):format(amount)
    if verdict.ignores_gc and finding.noun == "buffer" then
      lines[2] = "NIO asks for one when it runs short, but -XX:+DisableExplicitGC ignores System.gc()."
    elseif finding.noun == "native library block" then
      lines[2] = "But the heap does not feel it, so a collection may come late: close or end the owners."
    end
  elseif finding.hold == "finalizing" then
    lines[1] = ("%s: garbage that waits for its finalizers, which do not keep up."):format(amount)
  elseif #finding.paths > 0 then
    local how = finding.hold == "soft" and "softly held" or "held"
    lines[1] = ("%s: %s by %s."):format(amount, how, paths.blame(finding.paths[1]))
    for i = 2, #finding.paths do lines[i] = ("Also held by %s."):format(paths.blame(finding.paths[i])) end
  elseif finding.activities then
    lines[1] = ("%s have not ended; %s are %s."):format(amount, words.number(finding.activities[1].count),
      finding.activities[1].text)
  else
    lines[1] = ("%s, %s."):format(amount,
      finding.detail or finding.hold == "lost" and findings.HOLDS.lost or "with no one holder")
  end
  local site = finding.sites[1]
  if site then
    local part = site.bytes / shares.total(finding.sites)
    local subject = part > 0.98 and "They were" or part > 0.5 and "Most were" or "The largest part was"
    lines[#lines + 1] = ("%s %s at %s."):format(subject, findings.verb(finding), words.frame(site.frame))
  end
  return lines
end

---@param verdict moonjar.Verdict
---@return string? sentence if one request is itself the trouble
local function oversize(verdict)
  local shortage, section = assert(verdict.shortage), verdict.sections[1]
  if not shortage.size or shortage.size <= section.bytes or #shortage.stack == 0 then return nil end
  return ("One request asked for %s, more than all that was in use, at %s."):format(words.bytes(shortage.size),
    shares.line_of(shortage.stack))
end

---@param overflow moonjar.Overflow
---@return string
local function summarise_overflow(overflow)
  if #overflow.cycle == 0 then return "No call repeats: the stack is too small for the program." end
  local frames = require "pl.tablex".imap(function(member) return member.frame end, overflow.cycle)
  local member = overflow.cycle[shares.culprit(frames)]
  return ("%s recurs %s times."):format(words.frame(member.frame), words.number(member.count))
end

---@param verdict moonjar.Verdict
---@return string[]
local function headline(verdict)
  local section = verdict.sections[1]
  local finding = section and section.findings[1]
  local lines = {}
  if verdict.overflow then
    return { "Out of stack.", summarise_overflow(verdict.overflow) }
  elseif verdict.shortage then
    lines = { ("Out of %s."):format(outcome.AREAS[verdict.area]), oversize(verdict) }
  elseif finding then
    lines[1] = ("No shortage. Most is in %s."):format(outcome.AREAS[section.area] or "mapped files")
  else
    lines[1] = "No shortage, and no area holds much."
    if verdict.stuck then lines[2] = "The program cannot end." end
  end
  -- An array that doubles asks for more than it has, and is still to blame.
  if finding and (#lines == 1 or finding.bytes * 4 > verdict.shortage.size) then
    table.move(summarise(finding, verdict), 1, MOST_LINES, #lines + 1, lines)
  end
  if finding and finding.loaders and finding.loaders > 1 and section.committed > section.bytes * 3 // 2 then
    lines[#lines + 1] = ("Each of their %s loaders takes whole chunks, so %s of classes in all commits %s."):format(
      words.number(finding.loaders), words.bytes(section.bytes), words.bytes(section.committed))
  end
  -- Loaders that cannot go take heap with them, which often runs out first.
  for i = 2, #verdict.sections do
    local pinned = verdict.sections[i].findings[1]
    for j, path in ipairs(pinned and (pinned.loaders or 0) > 1 and pinned.paths or {}) do
      local subject = j == 1 and ("Besides, %s class loaders are"):format(words.number(pinned.loaders))
      lines[#lines + 1] = ("%s held by %s."):format(subject or "They are also", paths.blame(path))
    end
  end
  return lines
end

---Starts a paragraph.
---@param lines string[]
---@param heading string
---@param indented? string[]
local function begin(lines, heading, indented)
  lines[#lines + 1] = ""
  lines[#lines + 1] = heading
  for _, line in ipairs(indented or {}) do lines[#lines + 1] = "    " .. line end
end

---@param section moonjar.Section
---@return string
local function title(section)
  local parts = { words.bytes(section.bytes) .. " used" }
  if section.count then parts[1] = ("%s, with %s of stacks"):format(section.count, words.bytes(section.bytes)) end
  if section.committed then parts[1] = ("%s, %s committed"):format(parts[1], words.bytes(section.committed)) end
  if section.max then parts[1] = ("%s, limit %s"):format(parts[1], words.bytes(section.max)) end
  for _, hold in ipairs { "live", "soft", "finalizing", "garbage", "lost" } do
    local bytes = section.holds[hold] or 0
    if bytes > 0 and bytes * 100 >= section.bytes then
      parts[#parts + 1] = ("%s %s"):format(words.bytes(bytes), (hold == "soft" or hold == "finalizing")
        and findings.HOLDS[hold] or hold)
    end
  end
  return ("%s: %s"):format(TITLES[section.area], table.concat(parts, "; "))
end

---@param lines string[]
---@param overflow moonjar.Overflow
---@param detail moonjar.Detail
local function write_overflow(lines, overflow, detail)
  begin(lines, "Stack: " .. words.count(overflow.depth, "frame"))
  local cycle = {}
  for i, member in ipairs(overflow.cycle) do
    cycle[math.min(i, detail.frames)] = i <= detail.frames
      and ("%s  x %s"):format(words.frame(member.frame), words.number(member.count))
      or ("... %d more"):format(i - detail.frames + 1)
  end
  findings.add(lines, "repeats", cycle)
  if #overflow.cycle == 0 or #overflow.entry == 0 then return end
  findings.add(lines, "entered", findings.stack(overflow.entry, detail.frames // 2))
end

---@param lines string[]
---@param verdict moonjar.Verdict
---@param detail moonjar.Detail
local function write_shortage(lines, verdict, detail)
  local shortage = assert(verdict.shortage)
  local text = shortage.message and "OutOfMemoryError: " .. shortage.message or "StackOverflowError"
  if shortage.thread then text = ('%s, in thread "%s"'):format(text, shortage.thread) end
  if shortage.area == "heap" and shortage.size then text = text .. ", asking for " .. words.bytes(shortage.size) end
  local is_cyclic = verdict.overflow and #verdict.overflow.cycle > 0
  begin(lines, "First shortage: " .. text, findings.stack(shortage.stack, is_cyclic and 3 or detail.frames))
end

---@param lines string[]
---@param stuck table[]
local function write_stuck(lines, stuck)
  for i = 1, math.min(#stuck, MOST_STUCK) do
    local thread = stuck[i]
    local others = thread.count > 1 and (" (and %s more)"):format(words.number(thread.count - 1)) or ""
    lines[#lines + 1] = ('  "%s"%s is %s'):format(thread.name, others, thread.activity)
    if thread.owner then
      lines[#lines + 1] = ('    for a %s that thread "%s" owns%s'):format(words.simple(thread.lock), thread.owner,
        thread.owner_has_ended and "; that thread has ended" or "")
    end
  end
end

---@param lines string[]
---@param verdict moonjar.Verdict
local function write_aftermath(lines, verdict)
  local error = verdict.error
  local is_the_shortage = error and (error.class:find "OutOfMemoryError$" or error.class:find "StackOverflowError$")
  if error and not (is_the_shortage and verdict.shortage) then
    local message = error.message and ": " .. error.message or ""
    begin(lines, "In the end main died of " .. error.class .. message, findings.stack(error.stack or {}, 3))
  end
  if verdict.stuck then
    begin(lines, "In the end no thread could go on:")
    write_stuck(lines, verdict.stuck)
  end
end

---@param verdict moonjar.Verdict
---@param detail moonjar.Detail for the first section
---@param lesser moonjar.Detail for the others
---@return string[]
local function write(verdict, detail, lesser)
  local lines, quiet = headline(verdict), {}
  for i, section in ipairs(verdict.sections) do
    if #section.findings > 0 or section.area == verdict.area then
      begin(lines, title(section))
      local own = i == 1 and detail or lesser
      for j = 1, math.min(#section.findings, own.findings) do findings.finding(lines, section.findings[j], own) end
    elseif section.bytes > 0 then
      local amount = section.count or words.bytes(section.bytes - (section.holds.garbage or 0))
      quiet[#quiet + 1] = ("%s %s"):format(TITLES[section.area]:lower(), amount)
    end
  end
  if #quiet > 0 then begin(lines, "Otherwise live: " .. table.concat(quiet, ", ")) end
  if verdict.overflow then write_overflow(lines, verdict.overflow, detail) end
  if verdict.shortage then write_shortage(lines, verdict, detail) end
  write_aftermath(lines, verdict)
  return lines
end

---@param verdict moonjar.Verdict
---@return string text of at most 60 lines
function M.write(verdict)
  local details, lines = findings.DETAILS, {}
  for level = 1, #details do
    lines = write(verdict, details[level], details[math.min(level + (verdict.shortage and 3 or 1), #details)])
    if #lines <= MOST_LINES then break end
  end
  return words.join(table.move(lines, 1, MOST_LINES, 1, {}))
end

return M
