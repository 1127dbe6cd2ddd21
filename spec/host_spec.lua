-- What happens when the machine misbehaves. The cache has its own in compile_spec.lua.
local paths = require "spec.support.paths"
local Sandbox = require "spec.support.sandbox"
local utils = require "pl.utils"

describe("the host:", function()
  local SCRIPT = [=[
    local moonjar = require "moonjar"
    local vm = moonjar.new { stdout = io.stdout, java = [[
      public class Count {
        public static void main(String[] args) {
          for (int i = 0; i < Integer.parseInt(args[0]); i++) System.out.println(i);
        }
      }]] }
    vm:run("Count", os.getenv "COUNT" or "1")
    if arg[1] == "dump" then vm:dump "out.hprof" end
    if arg[1] == "csv" then moonjar.csv("out.csv", { { text = ("x"):rep(2000) } }) end
  ]=]
  -- Kills the process when it has written a file, and before that is in place.
  local KILL = [[
    #include <signal.h>
    #include <stdio_ext.h>
    int _IO_fclose(FILE *file);
    int fclose(FILE *file) {
      if (__fwriting(file) && fflush(file) == 0 && ftell(file) > 100) raise(SIGKILL);
      return _IO_fclose(file);
    }]]
  local sandbox

  local function shell(line)
    return sandbox:run({ "bash", "-c", line }, { env = { M = paths.moonjar, XDG_CACHE_HOME = sandbox:path "cache" } })
  end

  setup(function()
    sandbox = Sandbox.new { ["count.lua"] = SCRIPT, ["kill.c"] = KILL }
    assert.equal(0, shell "gcc -shared -fPIC kill.c -o kill.so".code)
    assert.equal("0\n0\n", shell '"$M" count.lua & "$M" count.lua; wait'.stdout)
  end)

  teardown(function() sandbox:remove() end)

  it("two processes that fill the cache at once leave one entry, in a private folder", function()
    assert.equal("700\n1\n", shell "stat -c %a cache/moonjar; ls -A cache/moonjar | wc -l".stdout)
  end)

  -- With the signal ignored, the limit on a file's size fails a write as a full disk does.
  local FULL_DISK = [[(trap "" XFSZ; ulimit -f %d; "$M" %s) 2>&1 | cat]]
  for file, words in pairs {
    ["out.hprof"] = "count.lua dump", ["out.csv"] = "count.lua csv", ["out.html"] = "--report out.html count.lua",
    ["out.zip"] = "pack count.lua -o out.zip",
  } do
    it(("a full disk leaves an old %s whole, and no half file"):format(file), function()
      assert.equal(0, shell('"$M" ' .. words).code)
      local old, names = utils.readfile(sandbox:path(file), true), shell "ls -A".stdout
      assert.matches("File too large", shell(FULL_DISK:format(1, words)).stdout)
      assert.equal(old, utils.readfile(sandbox:path(file), true))
      assert.equal(names, shell "ls -A".stdout)
    end)
  end

  for file, words in pairs { ["out.hprof"] = "count.lua dump", ["out.csv"] = "count.lua csv" } do
    it(("a kill while %s is written leaves the old one whole, and no half file"):format(file), function()
      assert.equal(0, shell('"$M" ' .. words).code)
      local old, names = utils.readfile(sandbox:path(file), true), shell "ls -A".stdout
      assert.equal("137\n", shell(('LD_PRELOAD=./kill.so "$M" %s >/dev/null; echo $?'):format(words)).stdout)
      assert.equal(old, utils.readfile(sandbox:path(file), true))
      assert.equal(names, shell "ls -A".stdout)
    end)
  end

  it("a kill while Java is compiled leaves nothing that the next run takes for classes", function()
    local line = 'export XDG_CACHE_HOME=$PWD/killed; LD_PRELOAD=./kill.so "$M" count.lua; "$M" count.lua'
    assert.equal("0\n", shell(line).stdout)
  end)

  it("a full disk is told in one line, and does not make a pack look damaged", function()
    sandbox:write("one_spec.lua", 'it("passes", function() end)')
    assert.equal(0, shell '"$M" pack count.lua -o whole.zip'.code)
    for _, words in ipairs { "pack count.lua", "replay whole.zip", "spec --junit out.xml one_spec.lua >/dev/null" } do
      assert.matches("^moonjar: cannot [^\n]*File too large\n$", shell(FULL_DISK:format(0, words)).stdout)
    end
  end)

  it("a full disk is named as the reason that Java cannot be compiled", function()
    local outcome = shell("XDG_CACHE_HOME=$PWD/new; " .. FULL_DISK:format(0, "count.lua"))
    assert.matches("cannot write to the cache: .*File too large", outcome.stdout)
  end)

  it("a file that is written again keeps its permissions and its links", function()
    local line = 'rm -f out.csv; touch real; chmod 600 real; ln -s real out.csv; "$M" count.lua csv'
    assert.matches("^0\n600 20%d%d\n$", shell(line .. '; stat -c "%a %s" real; rm out.csv').stdout)
  end)

  it("a full disk under standard output is an error", function()
    sandbox:write("exits.lua", 'print "lost" os.exit(0)')
    for _, word in ipairs { "--help", "exits.lua" } do
      local outcome = shell('"$M" ' .. word .. " >/dev/full")
      assert.equal(1, outcome.code)
      assert.matches("cannot write all of standard output", outcome.stderr)
    end
  end)

  it("a closed pipe ends the run", function()
    assert.matches("Broken pipe", shell 'COUNT=500000 "$M" count.lua | head -1'.stderr)
  end)

  it("a capped address space is named as the reason that no VM starts", function()
    assert.matches("`ulimit -v` must be unlimited", shell 'ulimit -v 2000000; "$M" count.lua'.stderr, 1, true)
  end)

  it("a few descriptors are enough", function()
    assert.same({ code = 0, stdout = "0\n", stderr = "" }, shell 'ulimit -n 8; "$M" count.lua')
  end)

  it("with no descriptor left, each step names that as the reason that it fails", function()
    sandbox:write("greedy.lua", [[
      local moonjar = require "moonjar"
      local vm, files = moonjar.new { flags = { "-Xmx16m" } }, {}
      vm:gc()
      local _ = vm:call("java.io.FileReader", "new", "greedy.lua")
      for file in function() return io.open "/dev/null" end do files[#files + 1] = file end
      for _, step in ipairs {
        function() vm:dump "out.hprof" end, function() vm:checkpoint() end, function() vm:branch(print) end,
        function() vm:call("java.io.FileReader", "new", "greedy.lua") end, function() moonjar.new {} end,
        function() moonjar.csv("out.csv", { { 1 } }) end,
      } do
        print(select(2, pcall(step)))
      end
      for _, file in ipairs(files) do file:close() end
      print(vm:call("java.lang.Math", "abs", -3))]])
    local printed = shell 'ulimit -n 30; "$M" greedy.lua'.stdout
    assert.equal(6, select(2, printed:gsub("Too many open files", "")), printed)
    assert.matches("\n3\n$", printed)
  end)

  it("a current folder that has been removed is named", function()
    local outcome = shell 'mkdir gone; cd gone; rmdir ../gone; "$M" debug Main'
    assert.matches("^moonjar: cannot find the current folder", outcome.stderr)
  end)

  it("a home that cannot be written is not needed", function()
    assert.equal("0\n", shell 'unset XDG_CACHE_HOME; HOME=/proc TMPDIR=$PWD "$M" count.lua'.stdout)
  end)

  it("no home is needed", function()
    assert.equal("0\n", shell 'unset HOME XDG_CACHE_HOME; TMPDIR=$PWD "$M" count.lua'.stdout)
  end)
end)
