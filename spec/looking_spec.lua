local fixture = require "spec.support.fixture"
local moonjar = require "moonjar"
local Workspace = require "spec.support.workspace"

local RARE = { "gc_start", "gc_end", "class_load", "class_unload", "thread_start", "thread_end", "throw", "oom" }
local FREQUENT = {
  "alloc", "move", "free", "native_alloc", "native_free", "enter", "exit", "field_read", "field_write", "array_write",
}
local MOST_LOOKS, QUESTIONS_AT = 2000, 2

local fixtures = fixture.find "spec/fixtures"
local workspace = Workspace.new("build/fixtures", fixtures)

local function look(vm, e)
  local seen = { e.event == "gc_end" and vm:threads() }
  for _, frame in ipairs { e.frame, e.frame and e.frame.caller } do
    seen[frame] = frame.operands
    for name, value in pairs(frame.locals) do seen[name] = value end
  end
  return seen
end

local function ask_about_memory(vm)
  local answers = { tostring(vm:explain { now = true }), vm:snapshot(), vm:blocks() }
  local thread = vm:instances "java.lang.Thread"[1]
  return answers, thread and { vm:why(thread), vm:retained(thread), vm:inspect(thread) }
end

---Every method of the JDK and the program is probed all the time. Each handler hears only the first events, for speed.
local function watch_everything(vm)
  for _, events in ipairs { RARE, FREQUENT } do
    for _, event in ipairs(events) do
      local looks, hook = 0, nil
      hook = vm:on(event, function(e)
        look(vm, e)
        looks = looks + 1
        if events == RARE and looks == QUESTIONS_AT then ask_about_memory(vm) end
        if looks == MOST_LOOKS then hook:remove() end
      end)
    end
  end
  vm:on("alloc", { min_size = "100g" }, error)
  vm:on("enter", { thread = "" }, function() end)
  vm:on("field_write", { thread = "" }, function() end)
end

local function run(each, prepare, sites)
  local command = workspace:command(each, {})
  local main = #command - #each.args
  local vm <close> = moonjar.new {
    flags = { table.unpack(command, 1, main - 1) }, cwd = command.cwd, stdin = each.stdin, seeded_entropy = true,
    sites = sites, verdict = sites ~= "none",
  }
  prepare(vm)
  local result = vm:run(table.unpack(command, main))
  return { result.stdout, result.stderr, result.ticks, result.fingerprint }, result.repeatable
end

describe("a run with every hook on is the plain run, for", function()
  for _, each in ipairs(fixtures) do
    it(each.name, function()
      local plain, repeatable = run(each, function() end, "none")
      if not repeatable then return pending "it takes in what cannot be repeated" end
      assert.same(plain, (run(each, watch_everything, "sampled")))
    end)
  end
end)
