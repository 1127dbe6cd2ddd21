local moonjar = require "moonjar"
local paths = require "spec.support.paths"
local process = require "spec.support.process"

local FACTOR = math.tointeger(tonumber(os.getenv "MOONJAR_STRESS_FACTOR")) or 1
local SEED = os.getenv "MOONJAR_SEED" or "1"

describe("under sanitizers #stress, the VM comes through random trials of", function()
  for _, case in ipairs { { "shortage", 24 }, { "misuse", 12 }, { "damage", 10 } } do
    local name, count = case[1], case[2] * FACTOR
    it(name, function()
      local script = ("spec/robustness/%s.lua"):format(name)
      local outcome = process.run {
        paths.sanitized, script, SEED, count .. "", cwd = paths.root, timeout = 120 * FACTOR,
      }
      local last = outcome.stdout:match ".*%f[%d](%d+)\tbegins"
      local hint = ("to repeat: %s %s %s\n%s"):format(paths.sanitized, script, last, outcome.stderr)
      assert.equal(0, outcome.code, hint)
      assert.equal(SEED + count - 1, tonumber(last), hint)
      assert.is_nil(outcome.stderr:find "unclear: " or outcome.stderr:find "runtime error", hint)
    end)
  end
end)

describe("a sample of the soak:", function()
  for name, words in pairs {
    ["failing each request in each area"] = { "every_request.lua", "2000" },
    ["failing each request for the host's memory"] = { "host_memory.lua", "1000" },
    ["a long list, a deep hierarchy and many threads"] = { "extremes.lua", "100" },
  } do
    it(name, function()
      local outcome = process.run {
        paths.moonjar, "spec/robustness/" .. words[1], words[2], cwd = paths.root, timeout = 900,
      }
      assert.equal(0, outcome.code, outcome.stdout .. outcome.stderr)
      assert.matches(" [1-9]%d* trials in all", outcome.stdout)
    end)
  end
end)

it("a finalizer can close a VM, but not when it has interrupted C", function()
  local vm <close>, outcome = moonjar.new {}, nil
  local function drop_closer()
    setmetatable({}, { __gc = function() outcome = select(2, pcall(vm.close, vm)) or "closed" end })
  end
  collectgarbage()
  drop_closer()
  while not outcome do string.rep("x", 1000) end
  assert.matches("a finalizer cannot use a VM here", outcome)
  drop_closer()
  collectgarbage()
  assert.error_matches(function() vm:memory() end, "the VM is closed")
end)

it("vm:run in a handler refuses to wait for a thread that a call has stopped", function()
  local vm <close> = moonjar.new { java = "robustness/Playground.java" }
  vm:start "Playground"
  vm:on("enter", { method = "echo" }, function() vm:run() end)
  assert.error_matches(function() vm:call("Playground", "echo", 1) end, "while a call from Lua into Java is under way")
end)

it("a call after going back returns, though it outlasts the moment of a later change", function()
  local vm <close> = moonjar.new { java = "robustness/Playground.java" }
  vm:start "Playground"
  vm:record()
  for _ = 1, 3 do vm:next() end
  vm:call("Playground", "echo", 1)
  vm:next()
  for _ = 1, 3 do vm:reverse_step() end
  local pauses = 0
  vm:listen("pause", function()
    pauses = pauses + 1
    assert(pauses < 100, "it pauses for ever")
  end)
  vm:call("Playground", "loop")
  assert.equal("done", vm:call("Playground", "echo", "done"))
end)

it("a VM keeps its own native libraries when another goes back", function()
  local first <close> = moonjar.new {}
  local second <close> = moonjar.new {}
  local mark = second:checkpoint()
  local file = first:call("java.io.File", "new", "robustness_spec.lua")
  local path = first:call(file, "toPath")
  local size = first:call("java.nio.file.Files", "size", path)
  second:rewind(mark)
  assert.equal(size, first:call("java.nio.file.Files", "size", path))
end)

it("a record that cannot be started leaves the VM as it was", function()
  local vm <close> = moonjar.new {}
  vm:boot()
  function vm.listen() error("not enough memory", 0) end
  assert.error_matches(function() vm:record() end, "not enough memory")
  vm.listen = nil
  assert.equal(3, vm:call("java.lang.Math", "abs", -3))
  assert.is_nil(vm.history)
  assert.equal(0, vm.machine:checkpoint_bytes())
end)

it("vm:gc returns though the seed has delayed a cleaner", function()
  for seed = 1, 20 do
    local vm <close> = moonjar.new { seed = seed }
    vm:call("java.lang.ref.Cleaner", "create")
    vm:gc()
    assert.equal(3, vm:call("java.lang.Math", "abs", -3))
  end
end)

it("libc called through JNA sees the fixed world", function()
  local vm <close> = moonjar.new { classpath = "/usr/share/java/jna.jar" }
  local access = vm:call("com.sun.jna.Function", "getFunction", "c", "access")
  assert.equal(0, vm:call(access, "invokeInt", { "/moonjar/work/robustness_spec.lua", 0 }))
end)
