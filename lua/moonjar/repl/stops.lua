-- Tells the user where the program has stopped, and why.
local outcome = require "moonjar.outcome"
local points = require "moonjar.repl.points"
local tabulate = require "moonjar.tabulate"
local words = require "moonjar.words"

local M = {}

local MOST_FRAMES_SEARCHED = 200

---@param frame moonjar.Frame|moonjar.StackEntry
---@return string text as in a stack trace
function M.place(frame)
  return tabulate.cell(words.frame(frame))
end

---A numbered line of source.
---@param repl moonjar.Repl
---@param number integer
---@param text string
---@param is_current? boolean
---@return string
function M.source_line(repl, number, text, is_current)
  local line = ("%s %4d  %s"):format(is_current and "=>" or "  ", number, tabulate.cell((text:gsub("\t", "    "))))
  line = line:match "^(.*%S)"
  return is_current and repl.console:paint("green", line) or line
end

---@param repl moonjar.Repl
---@param frame moonjar.Frame
function M.show_source(repl, frame)
  local lines = repl:vm():source(frame.holder)
  local text = lines and lines[frame.line]
  if text then repl:say("%s", M.source_line(repl, frame.line, text, true)) end
  return text ~= nil
end

---Shows the selected frame and its line.
---@param repl moonjar.Repl
function M.show_frame(repl)
  local frame, level = repl:frame()
  repl:say("#%d  %s", level, M.place(frame))
  M.show_source(repl, frame)
end

---@param e moonjar.Event
---@return string
function M.collection(e)
  local text = ("%s collection (%s): %s -> %s; freed %s"):format(e.kind == "full" and "Full" or "Minor", e.cause,
    words.bytes(e.before), words.bytes(e.after), words.bytes(e.before - e.after))
  return ("%s, copied %s, promoted %s"):format(text, words.bytes(e.copied), words.bytes(e.promoted))
end

---@param repl moonjar.Repl
---@param key string a field of the event that the VM is stopped at
---@return string
local function event_value(repl, key)
  return repl:format(repl:vm().event[key], "vm.event." .. key, { depth = 0, characters = 1000 })
end

---@type table<string, fun(e: moonjar.Event, repl: moonjar.Repl): string>
local EVENTS = {
  oom = function(e)
    local what = e.area == "stack" and "Stack overflow" or "Out of " .. outcome.AREAS[e.area]
    return what .. (e.message and (" (%s)"):format(e.message) or "")
      .. (e.size and ", asking for " .. words.bytes(e.size) or "")
  end,
  throw = function(_, repl) return "Throwing " .. event_value(repl, "object") end,
  alloc = function(e, repl) return ("Allocated %s, of %s"):format(event_value(repl, "object"), words.bytes(e.size)) end,
  field_write = function(e, repl)
    local old, new = event_value(repl, "old"), event_value(repl, "new")
    return ("%s.%s goes from %s to %s"):format(words.simple(e.class), e.field, old, new)
  end,
  field_read = function(e, repl)
    return ("%s.%s is read as %s"):format(words.simple(e.class), e.field, event_value(repl, "value"))
  end,
  gc_end = M.collection,
  class_load = function(e) return "Loaded " .. e.class end,
  class_unload = function(e) return "Unloaded " .. e.class end,
  thread_start = function() return "A thread starts" end,
  native_alloc = function(e) return ("Allocated %s outside the heap"):format(words.bytes(e.size)) end,
  input = function() return "The program waits for input" end,
  interrupt = function() return "Interrupted" end,
  alarm = function() return "That time has passed" end,
  output = function() return "That text has been printed" end,
  idle = function() return "Every thread waits" end,
  stall = function() return "Every thread waits, and none can be woken" end,
  ["return"] = function() return "The script's call is over" end,
}

-- The stops that only going back reaches.
local ARRIVALS = { rewind = "Back", start = "The record starts", pinned = "About to be stored" }

local ADVICE = {
  oom = "Nothing is thrown yet. Try explain, or raise the limit and continue.",
  ["return"] = "The script goes on when you quit.",
  input = "input TEXT gives it a line, and input -end ends its input.",
}

---@param repl moonjar.Repl
---@param result moonjar.Result
local function show_end(repl, result)
  if result.outcome == "exit" then return repl:say("The program exited with code %d.", result.exit_code) end
  repl:say("%s", result.outcome == "budget" and "The program has spent its budget."
    or "Deadlock: no thread can ever run. threads shows what each waits for.")
end

---Nobody chose to stop inside a library, so the nearest frame that has the user's own source is of more use.
---@param repl moonjar.Repl
---@return integer? level
local function find_own_frame(repl)
  local frame, seen = repl.scope:frame(), {}
  for level = 0, MOST_FRAMES_SEARCHED do
    if not frame then return nil end
    if not frame.jdk and not seen[frame.class] and repl:vm():source(frame.holder) then return level end
    seen[frame.class], frame = true, frame.caller
  end
end

---@param repl moonjar.Repl
---@param stop moonjar.Stop
---@param e moonjar.Event
---@return string? heading
local function explain(repl, stop, e)
  local arrival = ARRIVALS[stop.reason]
  if arrival then return stop.message and ("%s (%s)"):format(arrival, stop.message) or arrival end
  local point = points.of_hook(repl, stop.hook)
  local what = EVENTS[e.event] and EVENTS[e.event](e, repl) or stop.reason == "event" and "Event " .. e.event or nil
  if point and point.id == "uncaught" then return "Uncaught " .. event_value(repl, "object") end
  if point and point.id ~= "shortage" then
    return ("%s %d%s"):format(point.kind, point.id, what and ": " .. what or "")
  end
  return what or stop.reason ~= "step" and "Stopped" or nil
end

---@param repl moonjar.Repl
---@param stop moonjar.Stop
---@param e moonjar.Event
local function show_stop(repl, stop, e)
  local frame, heading = repl.scope:frame(), explain(repl, stop, e)
  local thread = (stop.thread or "main") ~= "main" and (' in the thread "%s"'):format(tabulate.cell(stop.thread)) or ""
  local method = frame and ("%s.%s%s %d"):format(frame.class, frame.method, frame.descriptor, frame.thread_id)
  if heading then
    heading = repl.console:paint("bold", tabulate.cell(heading))
    repl:say("%s%s%s", heading, thread, frame and (EVENTS[e.event] and "\n  at " or " at ") .. M.place(frame) or "")
  elseif frame and method ~= repl.method then
    repl:say("%s%s", M.place(frame), thread)
  end
  local level = frame and (EVENTS[e.event] or ARRIVALS[stop.reason]) and find_own_frame(repl) or 0
  if level > 0 then
    repl:select(level)
    M.show_frame(repl)
  elseif frame and not M.show_source(repl, frame) and not heading and method == repl.method then
    repl:say("%s", M.place(frame))
  end
  repl.method = method
  if ADVICE[e.event] and e.area ~= "stack" then repl:say_in("faint", "%s", ADVICE[e.event]) end
end

---@class moonjar.Repl
---@field recorded? moonjar.Vm the latest that has been asked to keep a record, for going back
---@field method? string that of the latest stop, which a step within it does not name again

---Takes on a VM that has just become the session's: shows its output, and stops at its faults.
---@param repl moonjar.Repl
---@param vm moonjar.Vm
function M.adopt(repl, vm)
  repl.adopted, repl.method, repl.names = vm, nil, {}
  repl:perform "vm:echo()"
  vm:listen("output", function(e) repl.console.mid_line = e.data:sub(-1) ~= "\n" end)
  points.install_all(repl)
end

---Says what has happened since the user was last told, if the program has run.
---@param repl moonjar.Repl
function M.report(repl)
  local vm = repl.scope:vm()
  if vm and vm ~= repl.adopted then M.adopt(repl, vm) end
  if vm and vm ~= repl.recorded and vm.booted and vm.plan.config.fixed_world then
    repl.recorded = vm
    if not vm.history then repl:perform "vm:record()" end
  end
  local e = vm and vm.event
  if not vm or not e or e == repl.shown or not vm:has_work() then return end
  repl.shown, repl.listing = e, nil
  -- An error in a handler leaves the VM at its event, with no stop.
  local stop = vm.stop and vm.stop.event == e and vm.stop or { reason = "error", thread = e.thread }
  if e.event == "end" then
    points.report_unbound(repl)
    return show_end(repl, vm:open_machine():result())
  end
  show_stop(repl, stop, e)
  local point = points.of_hook(repl, stop.hook)
  if point then points.hit(repl, point) end
  require "moonjar.repl.commands.seeing".show_displays(repl)
end

return M
