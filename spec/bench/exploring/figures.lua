-- Prints one figure for spec/bench/sections/exploring.lua. Usage: moonjar figures.lua NAME [ARG...]
local moonjar = require "moonjar"
local now = require "system".monotime

local JAVA = { "Catalogue.java", "Ledger.java" }
local FIGURES = {}

function FIGURES.sweep()
  local vm <close> = moonjar.new { java = JAVA, heap = "64m" }
  vm:run("Catalogue", 5, 100000)
  local map = vm:call("java.util.HashMap", "new")
  local function run() vm:call("Catalogue", "build", map, 150) end
  local function check() vm:call(map, "size") end
  vm:call("Catalogue", "build", vm:call("java.util.HashMap", "new"), 150)
  check()
  local start = now()
  return vm:sweep { run = run, check = check, jobs = 1 }.trials / (now() - start)
end

function FIGURES.classes()
  return moonjar.compile(JAVA)
end

---The slowest of ten steps back after a long run, and the megabytes of checkpoints.
function FIGURES.reverse_step(seconds)
  local vm <close> = moonjar.new { java = JAVA, heap = "64m" }
  vm:start("Catalogue", 1 << 30, 100000)
  vm:record()
  local deadline, slowest = now() + tonumber(seconds), 0
  while now() < deadline do vm:continue_to(vm:result().ticks + 7654321) end
  local bytes = vm:open_machine():checkpoint_bytes()
  for _ = 1, 10 do
    local start = now()
    assert(vm:reverse_step().reason == "step")
    slowest = math.max(slowest, now() - start)
  end
  return slowest * 1000, bytes / (1 << 20)
end

function FIGURES.checkpoints(seconds)
  return select(2, FIGURES.reverse_step(seconds))
end

print(FIGURES[arg[1]](table.unpack(arg, 2)))
