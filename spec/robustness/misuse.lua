-- misuse.lua FIRST COUNT: calls the Lua API in random order with right, wrong, stale and foreign values, from
-- handlers, coroutines and finalizers. Any call may raise an error, but not one of Lua's own from inside moonjar.
local checks = require "moonjar.assert"
local moonjar = require "moonjar"
local trials = require "spec.support.trials"

local any = trials.any

local CALLS_PER_TRIAL = 300
local MOST_NESTED = 3
local classes = moonjar.compile("Playground.java")

local WORDS = {
  "Playground", "Playground.work", "Playground:17", "Playground.loop@2", "java.lang.String", "java.util.ArrayList",
  "[J", "new", "echo", "run", "work", "toString", "size", "kept", "latest", "next", "any", "name", "weight", "numbers",
  "round", "other", "scratch", "minor", "soft", "heap", "second", "main", "locals", "operands", "caller", "frame",
  "object", "value", "", "\0", "\xff", "*", "名",
}
local EVENTS = {
  "alloc", "move", "free", "gc_start", "gc_end", "class_load", "native_alloc", "thread_start", "thread_end", "enter",
  "exit", "instruction", "field_read", "field_write", "array_write", "throw", "oom",
}
---@type any[]
local ODDITIES = { 0, 1, 2, -1, 1000, math.maxinteger, math.mininteger, 0.5, 0 / 0, math.huge, true, false, io.stdin }
local function balk() error "balked" end
local CIRCLE = {}
CIRCLE[1], CIRCLE.next = CIRCLE, CIRCLE
for _, odd in ipairs {
  CIRCLE, { n = math.maxinteger }, { n = -1 }, { [0.5] = 1, [true] = 2 }, ("x"):rep(70000), coroutine.create(print),
  setmetatable({}, { __index = balk, __len = balk, __tostring = balk, __pairs = balk }), moonjar.long(1), balk,
} do
  ODDITIES[#ODDITIES + 1] = odd
end
local METHODS = {
  "advance", "birth", "branch", "break_at", "call", "checkpoint", "class", "class_of", "constants", "continue",
  "explain", "facts", "fail", "finish", "gc", "handle", "histogram", "hold", "input", "inspect", "instances", "limit",
  "loaders", "measure", "memory", "next", "on", "pinned", "record", "release",
  "result", "retained", "reverse_step", "rewind", "scope", "settle", "snapshot", "start", "statics", "step",
  "stepi", "threads", "tlabs", "value", "why", "blocks", "continue_to", "dominators", "escapes", "holes",
  "reverse_continue", "run", "state", "sweep", "test",
}
local FUNCTIONS = { "bytes", "format_bytes", "byte", "char", "int", "float", "plot", "table", "command", "new" }
local ASSERTIONS = { "runs_out_of", "completes", "collected", "allocates_at_most" }

local vms, found, marks, calls_left, nesting = {}, {}, {}, 0, 0
local act

local function handler(e)
  found[#found + 1] = e
  act()
  return math.random(3) == 1
end

---Something that moonjar has handed out, most often lately.
local function earlier()
  return found[#found + 1 - math.random(math.min(#found, any { 3, 20, 1000 }))]
end

local function value()
  local kind = math.random(12)
  if kind <= 5 then return earlier() end
  if kind <= 8 then return any(WORDS) end
  if kind == 9 then return { [any { 1, "class", "object", "area", "heap", "thread", "run", "rows" }] = value() } end
  return kind == 10 and handler or kind == 11 and any(ODDITIES) or nil
end

local function keep(...)
  for _, each in pairs { ... } do
    if type(each) == "table" or type(each) == "userdata" then found[#found + 1] = each end
  end
end

local function walk(holder)
  local count = 0
  for _, each in pairs(holder) do
    keep(each)
    count = count + 1
    if count == 20 then break end
  end
end

local ACTIONS = {
  function(vm) return vm[any(METHODS)](vm, value(), value()) end,
  function(vm) return vm[any(METHODS)](vm, earlier()) end,
  function(vm) return vm[any(METHODS)](vm) end,
  function(vm) return vm[any(METHODS)](any { vm, earlier() }, any(ODDITIES), any(ODDITIES), value()) end,
  function(vm) return vm:on(any(EVENTS), value(), value()) end,
  function() return moonjar[any(FUNCTIONS)](value(), value()) and nil end,
  function(vm) return checks[any(ASSERTIONS)](value(), any { vm, value() }, value()) end,
  function(vm) return vm:snapshot():diff(earlier()) end,
  function(vm) return vm:on(any(EVENTS), any { {}, { within = "Playground" } }, handler) end,
  function(vm) return vm:break_at(any { "Playground.work", "Playground:23" }, handler) end,
  function(vm) return vm[any { "stepi", "step", "next", "finish", "continue" }](vm).frame end,
  function(vm) return vm:call("Playground", any { "echo", "run" }, value()) end,
  function(vm) return vm:call(earlier(), any(WORDS), value(), value()) end,
  function(vm) return vm:statics("Playground").latest, vm:statics("Playground").numbers, any(vm:threads()).frame end,
  function(vm) return vm:fail { area = any { "heap", "stack", "direct" }, after = math.random(50) } end,
  function(vm) return vm:rewind(marks[vm] or {}) end,
  function(vm) marks[vm] = vm:checkpoint() end,
  function(vm) return vm:gc(any { "minor", "full" }) end,
  function(vm) return math.random(60) == 1 and vm:close() end,
  function(vm) vm.stop.frame.locals[any { 0, 1, 2, 3 }] = value() end,
  function() return earlier()[value()] end,
  function() return walk(earlier().locals) end,
  function() return walk(earlier()) end,
  function() return tostring(earlier()), #earlier() end,
  function() return earlier():remove() end,
  function()
    local target = earlier()
    if type(target) == "userdata" then target[any { 0, any(WORDS) }] = value() end
  end,
  function() return coroutine.wrap(act)() end,
  function() return coroutine.isyieldable() and coroutine.yield() end,
  function()
    setmetatable({}, { __gc = function() act() end })
    if math.random(4) == 1 then collectgarbage() end
  end,
}

function act()
  if calls_left == 0 or nesting == MOST_NESTED then return end
  calls_left, nesting = calls_left - 1, nesting + 1
  local outer = nesting - 1
  keep(select(2, xpcall(any(ACTIONS), trials.check_error, vms[math.random(8) == 1 and 2 or 1])))
  nesting = outer
end

local function trial(number)
  for i = 1, 2 do
    vms[i] = moonjar.new { classpath = classes, heap = "6m", seed = any { 0, number }, budget = 4e5, stderr = false }
    if number % 2 == 0 then vms[i]:record() end
    keep(vms[i]:start("Playground").frame)
  end
  calls_left = CALLS_PER_TRIAL
  while calls_left > 0 do
    nesting = 0
    act()
  end
  for _, vm in ipairs(vms) do vm:close() end
  found = { earlier(), earlier() }
end

trials.run(trial)
