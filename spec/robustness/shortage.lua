-- shortage.lua FIRST COUNT: runs short of something at a random point of a random chore, in a new VM each time.
-- The chore must end well or in a Java error, and the VM must stay usable.
local moonjar = require "moonjar"
local trials = require "spec.support.trials"

local any, up_to = trials.any, trials.up_to

local MOST_REQUESTS = { heap = 20000, stack = 100000, metaspace = 12, direct = 2, native = 3, threads = 2 }
local AREAS = { "heap", "heap", "heap", "heap", "stack", "stack", "metaspace", "direct", "native", "threads" }
local classes = moonjar.compile("Chores.java")

---Each arranges a shortage, and returns its description and the call that meets it.
local SHORTAGES = {
  function(vm, chore)
    local area = any(AREAS)
    local plan = { area = area, after = up_to(MOST_REQUESTS[area]), times = any { 1, 1, 2, 5, 1000000 } }
    vm:fail(plan)
    return ("%s fails %d times after %d"):format(area, plan.times, plan.after), "perform", chore
  end,
  function(vm, chore)
    local skips = up_to(100)
    vm:statics("Chores").skips = skips
    return ("%d frames from the end of the stack"):format(skips), "atEachDepth", chore
  end,
  function(_, chore)
    local room = up_to(300000)
    return ("%d bytes of heap"):format(room), "inFullHeap", chore, room
  end,
}

local function trial(number)
  local chore = any(trials.CHORES)
  local vm <close> = moonjar.new {
    classpath = classes, heap = "4m", stack = "200k", seed = any { 0, number }, budget = 2e7,
  }
  vm:call("Chores", "stillWorks")
  if number % 2 == 0 then vm:on("oom", function(e) return e.frame and e.frame.operands and vm:threads() end) end
  local call = table.pack(SHORTAGES[any { 1, 1, 1, 1, 1, 1, 2, 3 }](vm, chore))
  print(number, chore, call[1])
  local ok, thrown = pcall(vm.call, vm, "Chores", table.unpack(call, 2, call.n))
  assert(ok or thrown.class, thrown)
  assert(ok or vm:result().oom, "it failed without a shortage")
  for area in pairs(MOST_REQUESTS) do vm:fail { area = area, times = 0 } end
  if number % 8 == 0 then assert(tostring(vm:explain()) ~= "") end
  vm:gc()
  assert(vm:call("Chores", "stillWorks") == 2)
end

trials.run(trial)
