-- moonjar verdict.lua SHAPE OBJECTS: prints the verdict's seconds, the megabytes that it took, and those that are live.
local moonjar = require "moonjar"
local utils = require "pl.utils"

local JAVA = [[
  import java.util.*;
  public class Heap {
    static class Node { Node next; }
    static Object kept;
    public static void main(String[] args) {
      int count = Integer.parseInt(args[1]);
      if (args[0].equals("map")) {
        Map<String, int[]> map = new HashMap<>();
        for (int i = 0; i < count / 4; i++) map.put("key" + i, new int[1]);
        kept = map;
        return;
      }
      List<Node> nodes = new ArrayList<>(count);
      for (int i = 0; i < count; i++) nodes.add(new Node());
      Random random = new Random(1);
      for (Node node : nodes) node.next = nodes.get(random.nextInt(count));
      Collections.shuffle(nodes, random);
      kept = nodes;
    }
  }]]

---@param field string
---@return number
local function megabytes(field)
  return tonumber(assert(utils.readfile "/proc/self/status"):match(field .. ":%s*(%d+)")) / 1024
end

local vm <close> = moonjar.new { heap = "1g", java = JAVA }
vm:run("Heap", arg[1], arg[2])
local RESET_PEAK = "5"
assert(utils.writefile("/proc/self/clear_refs", RESET_PEAK))
local resident, start = megabytes "VmRSS", os.clock()
local verdict = vm:explain()
assert(tostring(verdict):find("held by static Heap.kept", 1, true))
print(os.clock() - start, megabytes "VmHWM" - resident, verdict.sections[1].holds.live / (1 << 20))
