-- Each thread allocates by bumping a pointer in a buffer of its own, and wastes a little to do so.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  public class Workers {
    static void start(String name, int count, int size) {
      new Thread(() -> {
        for (int i = 0; i < count; i++) { byte[] garbage = new byte[size]; }
        java.util.concurrent.locks.LockSupport.park();
      }, name).start();
    }

    public static void main(String[] args) {
      start("small", 50_000, 24);
      start("medium", 2000, 1000);
      start("large", 20, 100_000);
      start("idle", 1, 24);
    }
  }]]

local WORKERS = { small = true, medium = true, large = true, idle = true }

local function run(flag)
  local vm <close> = moonjar.new { java = java, heap = "64m", flags = { flag } }
  vm:start "Workers"
  vm:continue { idle = true }
  local rows, by_name = {}, {}
  for _, tlab in ipairs(vm:tlabs()) do
    if WORKERS[tlab.thread] then
      by_name[tlab.thread], rows[#rows + 1] = tlab, {
        thread = tlab.thread, allocated = moonjar.format_bytes(tlab.allocated), buffers = tlab.refills,
        ["objects outside"] = tlab.outside, wasted = moonjar.format_bytes(tlab.wasted),
        ["still unused"] = moonjar.format_bytes(tlab.size - tlab.used),
      }
    end
  end
  moonjar.table(rows, { "thread", "allocated", "buffers", "objects outside", "wasted", "still unused" })
  return by_name
end

print [[
All threads share eden, so taking memory from it needs an atomic instruction that they compete for. To do
that rarely, each takes a thread-local allocation buffer (TLAB), and then only adds to its own pointer.

Four threads make 50,000 arrays of 24 bytes, 2,000 of 1 KB, 20 of 100 KB, and just one:
]]
local with = run "-XX:+UseTLAB"

print [[

When an object does not fit, a thread gives up the rest of its buffer if that is little, which is the
waste. If it is much, the thread keeps it and puts that one object outside. And a thread that hardly
allocates still ties up a whole buffer.

With -XX:-UseTLAB nothing is wasted, and every object is a trip to the shared pointer:
]]
local without = run "-XX:-UseTLAB"

assert.is_true(with.small.refills + with.small.outside < 20)
assert.is_true(with.medium.wasted > with.small.wasted and with.large.outside > 0)
assert.is_true(with.idle.size - with.idle.used > moonjar.bytes "100k")
assert.same({ 0, 0 }, { without.small.refills, without.small.wasted })
assert.is_true(without.small.outside >= 50000)
