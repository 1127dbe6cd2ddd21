-- extremes.lua STRIDE [PART...]: a STRIDE-th of a list of 50 million nodes, of a hierarchy 1,000 deep, and of 10,000
-- threads. Each goes through both collections, the verdict and a dump, which VisualVM's library reads.
local moonjar = require "moonjar"
local paths = require "spec.support.paths"
local process = require "spec.support.process"
local Sandbox = require "spec.support.sandbox"
local trials = require "spec.support.trials"

local VISUALVM = "/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar"
local stride, is_chosen = trials.choices()
local reader = moonjar.compile("../dump/ReadDump.java", { classpath = VISUALVM }) .. ":" .. VISUALVM

for _, case in ipairs {
  { part = "list", count = 50000000 // stride, class = "Extremes$Node", holder = "static Extremes.head" },
  { part = "hierarchy", count = 1000, class = "Extremes$Held", holder = "static Extremes.deepest" },
  { part = "threads", count = math.max(1000, 10000 // stride), class = "Extremes$Held", holder = "started at" },
} do
  if is_chosen(case.part) then
    local sandbox <close> = Sandbox.new()
    local vm <close> = moonjar.new { java = "Extremes.java", heap = "1500m", ram = "16g" }
    local times = {}
    local function time(name, action)
      local start = os.clock()
      local value = action()
      times[#times + 1] = ("%s %.2f s"):format(name, os.clock() - start)
      return value
    end
    time("making", function() vm:call("Extremes", case.part, case.count) end)
    time("minor", function() vm:gc "minor" end)
    time("full", function() vm:gc "full" end)
    local verdict = time("verdict", function() return tostring(vm:explain()) end)
    assert(verdict:find(case.holder, 1, true), verdict)
    time("dump", function() vm:dump(sandbox:path "heap.hprof") end)
    vm:close()
    local counts = process.check {
      paths.jdk() .. "/bin/java", "-cp", reader, "ReadDump", sandbox:path "heap.hprof", timeout = 3600,
    }.stdout
    assert(counts:find(("count %s %d\n"):format(case.class, case.count), 1, true), "the dump has another count")
    trials.report(("%s of %d: %s"):format(case.part, case.count, table.concat(times, ", ")), 1, {})
  end
end
trials.finish()
