-- Trying schedules finds a lost update, a deadlock and a buffer used after its Cleaner ran; each seed repeats its run.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  import java.lang.reflect.Field;
  import java.nio.*;

  public class Races {
    static int count;
    static final Object A = new Object(), B = new Object();

    static void increment(boolean fixed) {
      if (fixed) synchronized (A) { count++; }
      else count++;
    }

    static void transfer(Object first, Object second) {
      synchronized (first) { synchronized (second) { count++; } }
    }

    static void read(boolean fixed) throws Exception {
      Field field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
      field.setAccessible(true);
      sun.misc.Unsafe unsafe = (sun.misc.Unsafe) field.get(null);
      ByteBuffer buffer = ByteBuffer.allocateDirect(64);
      long address = unsafe.getLong(buffer, unsafe.objectFieldOffset(Buffer.class.getDeclaredField("address")));
      if (!fixed) buffer = null; // as a compiler may, once it has seen the last use
      unsafe.getLong(address);
      java.lang.ref.Reference.reachabilityFence(buffer);
    }

    static void together(Runnable mine, Runnable theirs) throws Exception {
      Thread other = new Thread(theirs);
      other.start();
      mine.run();
      other.join();
      if (count != 2) throw new AssertionError("count is " + count);
    }

    public static void main(String[] args) throws Exception {
      boolean fixed = args[1].equals("fixed");
      switch (args[0]) {
        case "update" -> together(() -> increment(fixed), () -> increment(fixed));
        case "locks" -> together(() -> transfer(A, B), () -> transfer(fixed ? A : B, fixed ? B : A));
        default -> read(fixed);
      }
    }
  }]]

print "Each fault hides from an ordinary run. A search tries other schedules and collection timings.\n"
local rows = {}
for i, fault in ipairs { "update", "locks", "cleaner" } do
  local plain <close> = moonjar.new { java = java }
  assert.completes(plain:run("Races", fault, "broken"))

  local seed, found = moonjar.search({ java = java }, "Races", { seeds = 200, args = { fault, "broken" } })
  assert(seed and found, "no seed shows the fault")
  local again <close> = moonjar.new { java = java, seed = seed }
  assert.equal(found.fingerprint, again:run("Races", fault, "broken").fingerprint)

  assert.is_nil(moonjar.search({ java = java }, "Races", { seeds = 30, args = { fault, "fixed" } }))
  rows[i] = { fault = fault, seed = seed, seen = found.stderr:match "Error: ([^\n:]*)" or found.outcome }
end
moonjar.table(rows, { "fault", "seed", "seen" })
print "\nmoonjar.new with that seed gave the same run again. Each fixed program passed 30 seeds."

assert.equal("count is 1", rows[1].seen)
assert.equal("deadlock", rows[2].seen)
assert.equal("use after free", rows[3].seen)
