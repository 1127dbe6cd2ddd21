-- moonjar --report F.html busy.lua: a run with 100,000 collections that leaves 10 million objects alive.
local moonjar = require "moonjar"

local JAVA = [[
  public class Busy {
    record Node(Node next) {}
    static Object garbage;
    static Node[] chains = new Node[1000];
    public static void main(String[] args) {
      for (int i = 0; i < 100_000; i++) garbage = new byte[110_000];
      for (int i = 0; i < 10_000_000; i++) chains[i % chains.length] = new Node(chains[i % chains.length]);
    }
  }]]

local vm <close> = moonjar.new { heap = "200m", young = "256k", java = JAVA }
local collections = 0
vm:on("gc_end", function() collections = collections + 1 end)
assert(vm:run "Busy".exit_code == 0 and collections >= 100000)
