local holdings = require "spec.support.holdings"
local moonjar = require "moonjar"

---By how many MB `act` makes this process grow.
local function growth(act)
  local before = holdings.measure().resident_kb
  act()
  return (holdings.measure().resident_kb - before) / 1024
end

describe("a long run does not keep", function()
  it("the pages of native blocks that were freed a while ago, though it still knows the blocks", function()
    local vm <close> = moonjar.new { java = [[
      class Blocks {
        static sun.misc.Unsafe unsafe;
        static long[] freed = new long[100];
        static long neighbour;

        static void churn() throws Exception {
          var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
          field.setAccessible(true);
          unsafe = (sun.misc.Unsafe) field.get(null);
          for (int i = 0; i < freed.length; i++) freed[i] = unsafe.allocateMemory(100_000);
          for (long address : freed) unsafe.setMemory(address, 100_000, (byte) 1);
          for (long address : freed) unsafe.freeMemory(address);
          long before = unsafe.allocateMemory(10_200);
          unsafe.setMemory(neighbour = unsafe.allocateMemory(10_200), 10_200, (byte) 1);
          unsafe.freeMemory(unsafe.allocateMemory(10_200));
          unsafe.freeMemory(before);
        }

        static void idle() {
          for (int i = 0; i < 110_000_000; i++) continue;
          unsafe.freeMemory(unsafe.allocateMemory(1));
        }

        static int ends() { return unsafe.getByte(neighbour) + unsafe.getByte(neighbour + 10_199); }
        static byte late() { return unsafe.getByte(freed[0]); }
      }]] }
    vm:call("Blocks", "churn")
    assert.is_true(growth(function() vm:call("Blocks", "idle") end) < -6)
    assert.equal(2, vm:call("Blocks", "ends"))
    assert.matches("use after free", tostring(select(2, pcall(vm.call, vm, "Blocks", "late"))))
  end)

  it("what collections worked out about methods that have returned", function()
    local methods = {}
    for i = 1, 40 do
      methods[i] = ("static void m%d(int x) { if (x > 0) System.gc(); %s }"):format(i, ("x += 999;"):rep(3000))
    end
    local vm <close> = moonjar.new { heap = "8m", java = "class Large {" .. table.concat(methods, "\n") .. "}" }
    local function call_each(collects)
      for i = 1, #methods do vm:call("Large", "m" .. i, collects) end
    end
    call_each(0)
    vm:gc()
    assert.is_true(growth(function() call_each(1) end) < 4)
  end)
end)
