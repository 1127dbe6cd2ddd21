local moonjar = require "moonjar"

local JAVA = [[
  import java.net.*;
  import java.nio.ByteBuffer;
  import java.util.zip.CRC32;
  import sun.misc.Unsafe;

  class Misuse {
    static Unsafe unsafe;
    static long make() { return unsafe.allocateMemory(64); }
    static long drop(long address) { unsafe.freeMemory(address); return address; }

    public static void main(String[] args) throws Exception {
      var field = Unsafe.class.getDeclaredField("theUnsafe");
      field.setAccessible(true);
      unsafe = (Unsafe) field.get(null);
      try {
        switch (args[0]) {
          case "late" -> unsafe.getInt(drop(make()) + 8);
          case "twice" -> drop(drop(make()));
          case "inside" -> drop(make() + 8);
          case "over" -> unsafe.putLong(make() + 60, 0);
          case "under" -> unsafe.getByte(make() - 1);
          case "fill" -> unsafe.setMemory(make(), 65, (byte) 0);
          case "wild" -> unsafe.putInt(make() + (1L << 32), 0);
          case "checksum" -> {
            ByteBuffer buffer = ByteBuffer.allocateDirect(64);
            unsafe.invokeCleaner(buffer);
            new CRC32().update(buffer);
          }
        }
      } catch (InternalError e) {
        System.out.print(e.getMessage());
      }
    }
  }
  class Silence {
    public static void main(String[] args) throws Exception {
      try (var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
           var client = new Socket(server.getInetAddress(), server.getLocalPort())) {
        client.setSoTimeout(3_600_000);
        long start = System.nanoTime();
        try {
          client.getInputStream().read();
        } catch (SocketTimeoutException e) {
          System.out.print((System.nanoTime() - start) / 60_000_000_000L);
        }
      }
    }
  }]]

local function run(...)
  local vm <close> = moonjar.new { java = JAVA }
  return vm:run(...)
end

describe("a misuse of native memory", function()
  for _, case in ipairs {
    { "late", "use after free: read of 4 bytes at offset 8 of the 64-byte block" },
    { "twice", "double free at offset 0 of the 64-byte block" },
    { "inside", "invalid free at offset 8 of the 64-byte block" },
    { "over", "out of bounds: write of 8 bytes at offset 60 of the 64-byte block" },
    { "under", "out of bounds: read of 1 byte at offset -1 of the 64-byte block" },
    { "fill", "out of bounds: write of 65 bytes at offset 0 of the 64-byte block" },
    { "wild", "wild address: write of 4 bytes" },
    { "checksum", "use after free: read of 64 bytes at offset 0 of the 64-byte block" },
  } do
    it("is reported as " .. case[2], function()
      assert.equal(case[2], run("Misuse", case[1]).stdout:match "^(.-) at 0x")
    end)
  end

  it("names the stacks that allocated and freed the block", function()
    assert.matches("allocated by.*Misuse%.make%(.*freed by.*Misuse%.drop%(", run("Misuse", "late").stdout)
  end)
end)

describe("a connection between a VM's own sockets", function()
  it("times out on the virtual clock, and leaves the run repeatable", function()
    local result = run "Silence"
    assert.equal("60", result.stdout)
    assert.is_true(result.repeatable)
  end)
end)
