local moonjar = require "moonjar"
local paths = require "spec.support.paths"
local process = require "spec.support.process"
local Sandbox = require "spec.support.sandbox"
local utils = require "pl.utils"

local FACTOR = math.tointeger(tonumber(os.getenv "MOONJAR_STRESS_FACTOR")) or 1
local SEED = os.getenv "MOONJAR_SEED" or "1"

describe("under sanitizers #stress, the VM comes through random trials of", function()
  for _, case in ipairs { { "shortage", 24 }, { "misuse", 12 }, { "damage", 10 } } do
    local name, count = case[1], case[2] * FACTOR
    it(name, function()
      local script = ("spec/robustness/%s.lua"):format(name)
      local outcome = process.run {
        paths.sanitized, script, SEED, count .. "", cwd = paths.root, timeout = 120 * FACTOR,
      }
      local last = outcome.stdout:match ".*%f[%d](%d+)\tbegins"
      local hint = ("to repeat: %s %s %s\n%s"):format(paths.sanitized, script, last, outcome.stderr)
      assert.equal(0, outcome.code, hint)
      assert.equal(SEED + count - 1, tonumber(last), hint)
      assert.is_nil(outcome.stderr:find "unclear: " or outcome.stderr:find "runtime error", hint)
    end)
  end
end)

it("vm:gc returns though the seed has delayed a cleaner", function()
  for seed = 1, 20 do
    local vm <close> = moonjar.new { seed = seed }
    vm:call("java.lang.ref.Cleaner", "create")
    vm:gc()
    assert.equal(3, vm:call("java.lang.Math", "abs", -3))
  end
end)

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
  local sandbox

  local function shell(line)
    return sandbox:run({ "bash", "-c", line }, { env = { M = paths.moonjar, XDG_CACHE_HOME = sandbox:path "cache" } })
  end

  setup(function()
    sandbox = Sandbox.new { ["count.lua"] = SCRIPT }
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

  it("a full disk is named as the reason that Java cannot be compiled", function()
    local outcome = shell("XDG_CACHE_HOME=$PWD/new; " .. FULL_DISK:format(0, "count.lua"))
    assert.matches("cannot write to the cache: .*File too large", outcome.stdout)
  end)

  it("a file that is written again keeps its permissions and its links", function()
    local line = 'rm -f out.csv; touch real; chmod 600 real; ln -s real out.csv; "$M" count.lua csv'
    assert.matches("^0\n600 20%d%d\n$", shell(line .. '; stat -c "%a %s" real; rm out.csv').stdout)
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

  it("no home is needed", function()
    assert.equal("0\n", shell 'unset HOME XDG_CACHE_HOME; TMPDIR=$PWD "$M" count.lua'.stdout)
  end)
end)

it("libc called through JNA sees the fixed world", function()
  local vm <close> = moonjar.new { classpath = "/usr/share/java/jna.jar" }
  local access = vm:call("com.sun.jna.Function", "getFunction", "c", "access")
  assert.equal(0, vm:call(access, "invokeInt", { "/moonjar/work/robustness_spec.lua", 0 }))
end)
