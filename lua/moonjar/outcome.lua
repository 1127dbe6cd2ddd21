-- Says in words what became of a run.
local size = require "moonjar.size"

local M = {}

local MOST_LINES, LONGEST_LINE = 20, 300

---What a program runs out of, for each area.
M.AREAS = {
  heap = "heap", metaspace = "metaspace", direct = "direct memory", native = "native memory", threads = "threads",
  stack = "stack",
}

---@param result moonjar.Result
---@return string
function M.ending(result)
  if result.outcome == "exit" then return ("exited with code %d"):format(result.exit_code) end
  if result.outcome == "budget" then return ("spent its budget, at %d ticks"):format(result.ticks) end
  if result.outcome == "deadlock" then return "deadlocked" end
  return result.failure and "broke the VM: " .. result.failure or "has not ended"
end

---@param oom moonjar.Shortage
---@return string
local function shortage(oom)
  local details, usage = { oom.message }, oom.memory[oom.area]
  if usage and usage.max then
    -- Metaspace's limit applies to what is committed.
    local taken = oom.area == "metaspace" and usage.committed or usage.used
    details[#details + 1] = ("%s of %s taken"):format(size.format(taken), size.format(usage.max))
  end
  local text = "ran out of " .. M.AREAS[oom.area]
  return #details > 0 and ("%s (%s)"):format(text, table.concat(details, "; ")) or text
end

---The part of standard error that tells most: from the first uncaught exception, or else the end.
---@param text string
---@return string
local function excerpt(text)
  local start = text:find("Exception in thread ", 1, true)
  local window = MOST_LINES * LONGEST_LINE
  local lines = require "pl.stringx".splitlines(start and text:sub(start, start + window) or text:sub(-window))
  local shown = start and lines:slice(1, MOST_LINES) or lines:slice(math.max(1, #lines - MOST_LINES + 1))
  if start and #lines > MOST_LINES then shown:append "..." end
  return "  " .. shown:concat "\n  "
end

---@param result moonjar.Result
---@return string text that starts with "it"
function M.describe(result)
  local text = result.oom and ("it %s and %s"):format(shortage(result.oom), M.ending(result))
    or ("it %s%s"):format(M.ending(result), result.exit_code == 0 and " and was never short of memory" or "")
  if result.verdict then return ("%s.\n\n%s"):format(text, result.verdict) end
  if result.stderr and result.stderr:find "%S" then
    text = ("%s. On standard error:\n%s"):format(text, excerpt(result.stderr))
  end
  return text
end

return M
