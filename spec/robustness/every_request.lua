-- every_request.lua STRIDE [PART...]: fails every STRIDE-th request of each chore in each area, and of booting, and
-- ends the stack at every STRIDE-th word. A PART is an area, "boot" or "depth". Each trial is a process of its own.
local holdings = require "spec.support.holdings"
local moonjar = require "moonjar"
local tablex = require "pl.tablex"
local trials = require "spec.support.trials"

local stride, is_chosen = trials.choices()
local classes = moonjar.compile("Chores.java")
local before = holdings.measure()
local WORDS_IN_A_FRAME = 14 -- of Chores.below

---Requests for heap are many, and the others few. Calls are far more, and the depths cover the ones that can overflow.
local function step_in(area)
  if area == "stack" then return 100 * stride end
  return area == "heap" and stride or 1 + stride // 100
end

local function open()
  return moonjar.new { classpath = classes, heap = "4m", stack = "200k", verdict = false }
end

---Handlers that look at whatever a chore does.
local function watch(vm)
  local function look(event) return event.frame and event.frame.operands and tostring(event.object) and nil end
  for _, kind in ipairs { "throw", "class_load", "thread_start", "gc_end" } do vm:on(kind, look) end
  vm:on("alloc", { within = "Chores" }, look)
  vm:on("instruction", { within = "Chores" }, look)
end

local function check(vm, ok, thrown)
  assert(ok or thrown.class, thrown)
  assert(ok or vm:result().oom, "it failed without a shortage")
  assert(vm:call("Chores", "stillWorks") == 2)
  if not vm:result().oom then return end
  vm:gc()
  vm:close()
  holdings.check_returned(before, 1) -- the pipe to the parent
end

---On any VM, the JDK's ClassLoaderValue.putIfAbsent tries again for as long as it fails, and a Cleaner that fails ends
---the program, so that the chore's wait is never over.
local function is_ours(failure)
  local text = tostring(failure)
  return not (text:find "^hang.*ClassLoaderValue%.putIfAbsent" or text:find "^exit.*internal%.ref%.Cleaner%.clean")
end

local function sweep(vm, chore, area, lasting)
  local ok, thrown
  local step = step_in(area)
  local swept = vm:sweep {
    area = area, lasting = lasting, jobs = 1, shard = ("%d/%d"):format(math.random(step), step), timeout = 600,
    run = function() ok, thrown = pcall(vm.call, vm, "Chores", "perform", chore) end,
    check = function() check(vm, ok, thrown) end,
  }
  local failures = tablex.filter(swept.failures, is_ours)
  trials.report(("%s %s%s"):format(chore, area, lasting and ", lasting" or ""), swept.trials, failures)
end

---From no room at all, up to where the chore has fitted for a whole frame.
local function sweep_depths(vm, chore)
  local deepest = vm:branch(function()
    pcall(vm.call, vm, "Chores", "below", 1 << 30, 0, chore)
    return vm:statics("Chores").deepest
  end)
  local count, failures, words, latest_overflow = 0, {}, math.random(stride) - 1, 0
  while words <= math.max(latest_overflow + WORDS_IN_A_FRAME, stride) + stride do
    local frames, wide = deepest - words // WORDS_IN_A_FRAME, WORDS_IN_A_FRAME - 1 - words % WORDS_IN_A_FRAME
    local sound, overflowed = pcall(vm.branch, vm, function()
      local ok, thrown = pcall(vm.call, vm, "Chores", "below", frames, wide, chore)
      local oom = vm:result().oom
      check(vm, ok, thrown)
      return oom ~= nil
    end)
    if not sound then failures[#failures + 1] = ("with %d words: %s"):format(words, overflowed) end
    if overflowed then latest_overflow = words end
    count, words = count + 1, words + stride
  end
  trials.report(chore .. " depth", count, failures)
end

local function sweep_boot(area)
  local count, failures = 0, {}
  local step = step_in(area)
  for after = math.random(step) - 1, math.maxinteger, step do
    local vm = open()
    -- Not for ever, because the JDK's ClassLoaderValue tries again until it succeeds.
    vm.machine:plan_failures(area, after, count % 2 == 0 and 1 or 100)
    local ok, problem = pcall(vm.boot, vm)
    local oom = vm:result().oom
    vm:close()
    holdings.check_returned(before)
    if not oom then break end
    if not ok and not tostring(problem):find "the VM could not start: .*%S" then failures[#failures + 1] = problem end
    count = count + 1
  end
  trials.report("boot " .. area, count, failures)
end

for _, area in ipairs(is_chosen "boot" and { "heap", "metaspace", "threads" } or {}) do sweep_boot(area) end
for _, name in ipairs { "hooks", table.unpack(trials.CHORES) } do
  local vm <close>, chore = open(), name == "hooks" and "exceptions" or name
  vm:call("Chores", "stillWorks")
  if name == "hooks" then watch(vm) end
  print(name)
  for _, area in ipairs { "metaspace", "direct", "native", "threads", "heap", "stack" } do
    for _, lasting in ipairs(is_chosen(area) and { false, true } or {}) do sweep(vm, chore, area, lasting) end
  end
  if is_chosen "depth" then sweep_depths(vm, chore) end
end
trials.finish()
