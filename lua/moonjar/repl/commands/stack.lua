-- Commands that show threads and frames.
local stops = require "moonjar.repl.stops"
local tabulate = require "moonjar.tabulate"
local words = require "moonjar.words"

local MOST_FRAMES = 40
local STATES = { vm = "waiting for the VM", io = "waiting for input or output" }

---@param repl moonjar.Repl
---@param stack moonjar.StackEntry[]
---@param most integer
---@param selected? integer
local function show_stack(repl, stack, most, selected)
  local hidden = math.max(0, #stack - most)
  local gap = hidden > 0 and most - most // 4 or #stack -- what entered a deep stack matters too
  for i, entry in ipairs(stack) do
    local line = ("%s #%-3d%s"):format(i - 1 == selected and "=>" or "  ", i - 1, " " .. stops.place(entry))
    if i <= gap or i > gap + hidden then repl:say("%s", entry.jdk and repl.console:paint("faint", line) or line) end
    if i == gap + 1 then repl:say("   ... %s; backtrace %d shows all", words.count(hidden, "more frame"), #stack) end
  end
end

---@param repl moonjar.Repl
---@param position integer in `vm:threads()`
---@param thread moonjar.Thread
---@return string
local function describe_thread(repl, position, thread)
  local function show(object, field) return repl:brief(object, ("vm:threads()[%d].%s"):format(position, field)) end
  local state = STATES[thread.state] or thread.state
  local parts = { state .. (thread.timed and state ~= "sleeping" and " with a timeout" or "") }
  if thread.waits_for then parts[1] = ("%s on %s"):format(parts[1], show(thread.waits_for, "waits_for")) end
  if thread.owner then parts[1] = ('%s, which "%s" holds'):format(parts[1], thread.owner) end
  for i, lock in ipairs(thread.locks) do
    if lock ~= thread.waits_for then parts[#parts + 1] = "holds " .. show(lock, ("locks[%d]"):format(i)) end
  end
  local kind = thread.daemon and " (daemon)" or ""
  return tabulate.cell(('%d "%s"%s: %s'):format(thread.id, thread.name, kind, table.concat(parts, "; ")))
end

---@param repl moonjar.Repl
---@param text string
local function backtrace(repl, text)
  if text == "all" then
    for i, thread in ipairs(repl:vm():threads()) do
      repl:say("%s%s", i > 1 and "\n" or "", repl.console:paint("bold", describe_thread(repl, i, thread)))
      show_stack(repl, thread.stack, MOST_FRAMES)
    end
    return
  end
  if text ~= "" and not text:find "^0*[1-9]%d*$" then repl:refuse("expected a count or all, not %s", text) end
  local _, level, thread_id = repl:frame()
  show_stack(repl, repl:vm():open_machine():stack(thread_id), tonumber(text) or MOST_FRAMES, level)
end

---@param direction integer 1 for up and -1 for down; 0 if the number is a frame's own
---@return fun(repl: moonjar.Repl, text: string)
local function mover(direction)
  return function(repl, text)
    local _, level, thread_id = repl:frame()
    local outermost = #repl:vm():open_machine():stack(thread_id) - 1
    local number = text:find "^#?%d+$" and math.tointeger(tonumber(text:match "%d+"))
    if text ~= "" and not number then repl:refuse("expected a number, not %s", text) end
    local wanted = direction == 0 and (number or level)
      or math.max(0, math.min(outermost, level + direction * (number or 1)))
    if wanted > outermost then repl:refuse("the frames are numbered from 0 to %d", outermost) end
    if wanted == level and direction ~= 0 then
      repl:refuse("this is the %s frame", direction > 0 and "outermost" or "innermost")
    end
    repl:select(wanted, thread_id)
    stops.show_frame(repl)
  end
end

---@param repl moonjar.Repl
local function threads(repl)
  local selected, all = select(3, repl.scope:frame()), repl:vm():threads()
  for i, thread in ipairs(all) do
    repl:say("%s %s", thread.id == selected and "=>" or "  ", describe_thread(repl, i, thread))
    local own = require "pl.tablex".find_if(thread.stack, function(entry) return not entry.jdk end)
    if own then repl:say("       at %s", stops.place(thread.stack[own])) end
  end
  if #all == 0 then repl:say "No thread is alive." end
end

---@param repl moonjar.Repl
---@param text string
local function select_thread(repl, text)
  local wanted, names = text == "" and tostring((select(3, repl:frame()))) or text:match '^"(.*)"$' or text, {}
  for i, thread in ipairs(repl:vm():threads()) do
    if tostring(thread.id) == wanted or thread.name == wanted then
      if text ~= "" then repl:select(0, thread.id) end
      repl:say("%s", describe_thread(repl, i, thread))
      return thread.frame and stops.show_frame(repl)
    end
    names[i] = thread.name
  end
  local hint = require "moonjar.spelling".hint(wanted, names)
  repl:refuse("there is no thread %s%s", wanted, hint or "; threads lists them")
end

---@type moonjar.ReplGroup
return {
  title = "Threads and frames",
  {
    name = "backtrace", short = { "bt", "where" }, usage = "[N | all]", run = backtrace, complete = { "all" },
    summary = "Show the stack of this thread, or of all", example = "backtrace",
  },
  { name = "up", usage = "[N]", run = mover(1), repeats = true, summary = "Select the caller's frame", example = "up" },
  {
    name = "down", usage = "[N]", run = mover(-1), repeats = true,
    summary = "Select the callee's frame", example = "down",
  },
  {
    name = "frame", short = { "f" }, usage = "[N]", run = mover(0),
    summary = "Select a frame, or show which is", example = "frame 2",
  },
  {
    name = "threads", run = threads,
    summary = "List the threads, with their states and monitors", example = "threads",
  },
  {
    name = "thread", short = { "t" }, usage = "[NUMBER | NAME]", run = select_thread,
    summary = "Select a thread, to look at or to step", example = "thread main",
  },
}
