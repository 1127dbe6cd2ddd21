-- From an OutOfMemoryError, going back finds the line that made a leaked object and the line that pinned it.
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

local java = [[
  import java.util.*;

  public class Server {
    static class Session { byte[] state = new byte[4000]; }
    static final List<Session> audit = new ArrayList<>();

    static void serve(int request, List<Session> active) {
      Session session = new Session();
      active.add(session);
      if (request % 3 == 0) audit.add(session);
      active.remove(session);
    }

    public static void main(String[] args) {
      List<Session> active = new ArrayList<>();
      for (int request = 0; ; request++) serve(request, active);
    }
  }]]

local vm <close> = moonjar.new { java = java, heap = "8m" }
vm:start "Server"
vm:record()
local first_shortage = vm:on("oom", function() return true end)

local function visit(what, stop)
  print(("%-14s %-26s at tick %d"):format(what, stop.frame, vm:result().ticks))
  return stop.frame.line
end

visit("out of memory", vm:continue())
local session = vm:statics("Server").audit.elementData[100]
assert.equal(10, visit("pinned", vm:pinned(session)))
assert.equal(10, visit("reverse-step", vm:reverse_step()))
assert.equal(9, visit("reverse-step", vm:reverse_step()))
assert.equal(8, visit("birth", vm:birth(session)))

print "\nThe control never goes back. Run on from here, this VM ends just as that one does."
first_shortage:remove()
local control <close> = moonjar.new { java = java, heap = "8m" }
local expected, result = control:run "Server", vm:run()
assert.runs_out_of("heap", result)
assert.equal(expected.fingerprint, result.fingerprint)
assert.equal(expected.stderr, result.stderr)
