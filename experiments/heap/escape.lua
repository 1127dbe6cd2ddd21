-- Which objects never leave their frame or their thread, and which locks only one thread takes.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  public class Escape {
    record Point(int x, int y) {}

    static Point latest;
    static int count;

    static int distance(int x, int y) {
      Point point = new Point(x, y);
      return Math.abs(point.x) + Math.abs(point.y);
    }

    static Point make(int x) { return new Point(x, x); }

    static void publish(int x) { latest = new Point(x, x); }

    static int digits(int x) { return new StringBuffer().append(x).length(); }

    static void countTogether() throws InterruptedException {
      Object lock = new Object();
      Thread other = new Thread() {
        public void run() { synchronized (lock) { count++; } }
      };
      other.start();
      synchronized (lock) { count++; }
      other.join();
    }

    public static void main(String[] args) throws InterruptedException {
      for (int i = 0; i < 1000; i++) {
        distance(i, -i);
        make(i);
        publish(i);
        digits(i);
      }
      countTogether();
    }
  }]]

local vm <close> = moonjar.new { java = java, escapes = true }
assert.completes(vm:run "Escape")

local SHOWN = { ["Escape$Point"] = true, ["java.lang.StringBuffer"] = true, ["java.lang.Object"] = true }
local rows, by_method, saved, total = {}, {}, 0, 0
for _, site in ipairs(vm:escapes()) do
  total, saved = total + site.bytes, saved + site.bytes * site.frame // math.max(site.count, 1)
  if SHOWN[site.class] and site.method and site.method ~= "<init>" then
    rows[#rows + 1], by_method[site.method] = site, site
  end
end
table.sort(rows, function(a, b) return a.line < b.line end)

print [[
The language puts every object in the heap. But a compiler that can prove that nobody else will see one
may do without it. This is how far each object of a small program really got:

    distance        Point point = new Point(x, y);  return ...point.x...
    make            return new Point(x, x);
    publish         latest = new Point(x, x);       (a static field)
    digits          return new StringBuffer().append(x).length();
    countTogether   Object lock = new Object();     (two threads synchronize on it)
]]
moonjar.table(rows, { "method", "class", "frame", "thread", "escaped", "locks", "shared" })

print(([[

frame    It never outlived the call that made it, so it could be on the stack. HotSpot's JIT goes further,
         and keeps its fields in registers (scalar replacement). That is %d%% of the bytes here.
thread   It outlived the call, but only one thread could reach it. Inlining make would turn it into "frame".
escaped  Other threads could reach it. It must be in the heap.
locks    The times that one was locked.
shared   The objects that two threads locked. StringBuffer locks itself at every call, with nobody to keep
         out, and the JIT removes such locks (lock elision).

moonjar only watches: like java -Xint, it allocates them all. And this is what one run did, while a
compiler must prove it of every run, so it saves at most this much.]]):format(100 * saved // total))

local function fates(site) return { site.frame, site.thread, site.escaped } end
assert.same({ 1000, 0, 0 }, fates(by_method.distance))
assert.same({ 0, 1000, 0 }, fates(by_method.make))
assert.same({ 0, 0, 1000 }, fates(by_method.publish))
assert.same({ 1000, 2000, 0 }, { by_method.digits.frame, by_method.digits.locks, by_method.digits.shared })
local lock = by_method.countTogether
assert.same({ 1, 2, 1 }, { lock.escaped, lock.locks, lock.shared })
