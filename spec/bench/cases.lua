-- A spec file as a user would write it, with a new VM for each case. The section "scripts" times it.
local moonjar = require "moonjar"

local JAVA = [[
  import java.util.*;
  public class Keep {
    public static void main(String[] args) {
      List<byte[]> kept = new ArrayList<>();
      for (int i = Integer.parseInt(args[0]); i > 0; i--) kept.add(new byte[1000]);
      System.out.println(kept.size());
    }
  }]]

describe("a list", function()
  for count = 1, 100 do
    it(("keeps %d blocks"):format(count), function()
      local vm <close> = moonjar.new { heap = "20m", java = JAVA }
      assert.equal(count .. "\n", vm:run("Keep", tostring(count)).stdout)
    end)
  end
end)
