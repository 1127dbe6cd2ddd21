-- Locals are private to a thread, but the objects that they point to are in the heap, for any to reach.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  public class Share {
    static class Counter { int value; }

    static void work(Counter shared, int times) {
      Counter own = new Counter();
      int steps = 0;
      for (; steps < times; steps++) {
        own.value++;
        shared.value++;
      }
      java.util.concurrent.locks.LockSupport.park();
    }

    public static void main(String[] args) {
      Counter shared = new Counter();
      new Thread(() -> work(shared, 300), "ann").start();
      new Thread(() -> work(shared, 500), "bob").start();
    }
  }]]

---Runs until both threads are done counting, and returns their frames of `work`.
local function run(vm)
  vm:start "Share"
  vm:continue { idle = true }
  local frames = {}
  for _, thread in ipairs(vm:threads()) do
    local frame = thread.frame
    while frame and frame.method ~= "work" do frame = frame.caller end
    frames[thread.name] = frame
  end
  return frames.ann.locals, frames.bob.locals
end

print [[
Two threads run one method. Each counts in a local int, in a Counter that it made, and in a Counter that
it was given: ann to 300, and bob to 500. These are their frames, and the objects that those point to:
]]
local vm <close> = moonjar.new { java = java }
local ann, bob = run(vm)
local names = { [ann.own] = "A", [bob.own] = "B", [ann.shared] = "C" }
local function show(counter) return ("-> Counter %s, value %d"):format(names[counter], counter.value) end
moonjar.table({
  { ["local"] = "steps", ann = tostring(ann.steps), bob = tostring(bob.steps) },
  { ["local"] = "own", ann = show(ann.own), bob = show(bob.own) },
  { ["local"] = "shared", ann = show(ann.shared), bob = show(bob.shared) },
}, { "local", "ann", "bob" })

print [[

There are two of each local, and no thread can reach another's. All three Counters are in the one heap.
A and B are private only because nobody else has a reference to them.

Only what is shared can be raced for. value++ is a read and then a write, and a thread may be set aside
between them. Each seed gives another schedule. A and B are always right, but in these C loses counts:
]]
local rows = {}
for seed = 1, 100 do
  local other <close> = moonjar.new { java = java, seed = seed }
  local first, second = run(other)
  assert.same({ 300, 500 }, { first.own.value, second.own.value })
  if first.shared.value < 800 then
    rows[#rows + 1] = { seed = seed, A = first.own.value, B = second.own.value, C = first.shared.value }
  end
  if #rows == 2 then break end
end
moonjar.table(rows, { "seed", "A", "B", "C" })

assert.is_true(ann.shared == bob.shared and ann.own ~= bob.own)
assert.same({ 300, 500, 800 }, { ann.steps, bob.steps, ann.shared.value })
assert.equal(2, #rows)
