local core = require "moonjar.core"
local json = require "dkjson"
local moonjar = require "moonjar"
local path = require "pl.path"
local Sandbox = require "spec.support.sandbox"
local text = require "spec.support.text"
local utils = require "pl.utils"

local SCRIPT = [[
  local lines = io.lines("lines.txt")
  local vm <close> = require "moonjar".new {
    java = "App.java", classpath = { "lib/tool.jar", "/usr/share/java/guava.jar" }, heap = require "sizes".heap,
    seed = 7, stdin = lines,
  }
  local result = vm:run("App", ...)
  io.write(result.stdout, result.stderr)
  assert(result.exit_code == 0, "the program failed")]]

local APP = [[
  import java.nio.file.*;
  public class App {
    public static void main(String[] args) throws Exception {
      System.out.println(Files.readString(Path.of("data.txt")) + " " + new String(System.in.readAllBytes()));
      Files.writeString(Path.of("data.txt"), "changed");
      System.out.println(com.google.common.base.Strings.repeat(Tool.name(), 2) + " " + new java.util.Date());
      if (args[0].equals("entropy")) System.out.println(java.util.UUID.randomUUID());
      if (args[0].startsWith("/")) System.out.println(Files.readString(Path.of(args[0])));
      if (args[0].equals("fail")) System.exit(3);
    }
  }]]

describe("a pack", function()
  local home, away, tool

  setup(function()
    local sandbox <close> = Sandbox.new()
    local classes = moonjar.compile 'public class Tool { public static String name() { return "tool"; } }'
    tool = utils.readfile(sandbox:jar("tool.jar", classes), true)
  end)

  before_each(function()
    home = Sandbox.new {
      ["a.lua"] = SCRIPT, ["App.java"] = APP, ["data.txt"] = "数据", ["lines.txt"] = "one\ntwo", ["secret.txt"] = "",
      ["sizes.lua"] = 'return { heap = "16m" }',
    }
    home:write("lib/tool.jar", tool)
    away = Sandbox.new { ["tmp/keep"] = "" }
  end)

  after_each(function()
    home:remove()
    away:remove()
  end)

  local function pack(word)
    local packed = home:moonjar { "pack", "a.lua", word, "-o", away:path "run.zip" }
    assert.equal(0, packed.code, packed.stderr)
    home:remove()
    return packed
  end

  local function replay()
    return away:moonjar { "replay", "run.zip", env = {
      USER = "other", HOME = away.root, TZ = "Asia/Tokyo", LC_ALL = "tr_TR.ISO-8859-9", TMPDIR = away:path "tmp",
    } }
  end

  for place, exit in pairs {
    ["its main chunk"] = "os.exit(0)",
    ["a coroutine"] = "coroutine.wrap(os.exit)(0)",
    ["a module"] = 'package.preload.last = function() os.exit(0) end require "last"',
  } do
    it("holds what its script compiled, and ends where that calls os.exit in " .. place, function()
      home:write("a.lua", [[
        local moonjar = require "moonjar"
        local classes = moonjar.compile 'class Tiny { public static void main(String[] a) { System.out.print(7); } }'
        local vm = moonjar.new { classpath = classes }
        io.write(vm:run "Tiny".stdout)
        ]] .. exit .. ' print "went on"')
      assert.matches("^7Packed 1 run", pack("any").stdout)
      local replayed = replay()
      assert.equal(0, replayed.code, replayed.stderr)
      assert.matches("^7The fingerprint matched", replayed.stdout)
      assert.same({ away:path "tmp/keep" }, require "pl.dir".getallfiles(away:path "tmp"))
    end)
  end

  it("holds the clean copy of a jar whose manifest needed one", function()
    local archive <close> = assert(core.open_zip(home:path "lib/tool.jar", "a"))
    assert(archive:add("META-INF/MANIFEST.MF", home:write("manifest", "\u{FEFF}Manifest-Version: 1.0")))
    assert(archive:save())
    pack "pass"
    local replayed = replay()
    assert.equal(0, replayed.code, replayed.stderr)
    text.contains("tooltool", replayed.stdout)
  end)

  ---Writes a zip of some files, with a manifest that lists them.
  local function forge(files, changes)
    local manifest = require "pl.tablex".union({
      format = 1, versions = {}, script = "/a.lua", cwd = "/", args = {}, exit_code = 0, files = {}, folders = {},
    }, changes or {})
    local archive <close> = assert(core.open_zip(away:path "run.zip", "w"))
    for name, content in pairs(files) do
      table.insert(manifest.files, { name = name, size = #content, hash = core.hash(content) })
      archive:add(name, home:write(core.hash(name), content))
    end
    archive:add("moonjar-pack.json", home:write("manifest", json.encode(manifest)))
    assert(archive:save())
  end

  it("replays in another folder, as another user in another locale and zone, from only what the run used", function()
    local packed, replayed = pack "pass", replay()
    assert.equal("数据 onetwo\ntooltool Mon Jan 01 00:00:00 UTC 2024\n", packed.stdout:match "^(.*)Packed 1 run")
    assert.equal(packed.stdout:match "^(.*)Packed", replayed.stdout:match "^(.*)The fingerprint matched")
    assert.same({ 0, "" }, { replayed.code, replayed.stderr })
    assert.is_nil(utils.readfile(away:path "run.zip", true):find("secret.txt", 1, true))
    assert.same({ away:path "tmp/keep" }, require "pl.dir".getallfiles(away:path "tmp"))
    assert.is_false(path.isdir(away:path ".cache"))
  end)

  -- The fingerprint is not asked for, as it belongs to one build of the JDK.
  it("opens whole when an earlier release made it", function()
    local replayed = away:moonjar { "replay", require "spec.support.paths".root .. "/spec/packs/0.1.0.zip" }
    assert.equal("argument, from a file, from input", replayed.stdout:match "^[^\n]*", replayed.stderr)
  end)

  it("finds the same least heap when an earlier release chose the trials", function()
    local replayed = away:moonjar { "replay", require "spec.support.paths".root .. "/spec/packs/0.1.0-min-heap.zip" }
    assert.equal("22", replayed.stdout:match "^[^\n]*", replayed.stderr)
    assert.is_nil(replayed.stderr:find "was not")
  end)

  it("is named in a command that a shell takes as it is", function()
    local packed = home:moonjar { "pack", "a.lua", "pass", "-o", "my run; 1.zip" }
    text.contains("Repeat it with: moonjar replay 'my run; 1.zip'", packed.stdout)
  end)

  it("holds a run that fails", function()
    text.contains("with the script's failure", pack("fail").stdout)
    local replayed = replay()
    assert.equal(0, replayed.code)
    text.contains("a.lua:8: the program failed", replayed.stderr)
  end)

  it("holds the entropy that the run read", function()
    local packed, replayed = pack "entropy", replay()
    assert.same({ "", 0 }, { packed.stderr, replayed.code })
    text.contains(packed.stdout:match "%x+%-%x+%-%x+", replayed.stdout)
  end)

  it("says what differs when the fingerprint does not match", function()
    pack(away:write("outside.txt", "before"))
    away:write("outside.txt", "after")
    local replayed = replay()
    assert.equal(1, replayed.code)
    for _, part in ipairs { "VM 1: fingerprint was", 'VM 1: line 3 of stdout was "before", and is now "after"' } do
      text.contains(part, replayed.stderr)
    end
  end)

  it("is refused when it is cut short, altered or of another format", function()
    pack "pass"
    local whole = utils.readfile(away:path "run.zip", true)
    local middle = #whole // 2
    for _, damaged in ipairs { "", whole:sub(1, middle), whole:sub(1, middle) .. "XXXX" .. whole:sub(middle + 5) } do
      away:write("run.zip", damaged)
      local outcome = replay()
      assert.same({ 1, "" }, { outcome.code, outcome.stdout })
      text.contains("run.zip is damaged, or is not a pack", outcome.stderr)
    end
    forge({}, { format = 99 })
    text.contains("it is in format 99", replay().stderr)
    forge({}, { files = 5 })
    text.contains("its manifest has no files", replay().stderr)
  end)

  it("is refused when its manifest does not describe a run", function()
    for problem, changes in pairs {
      ["it lacks the script /b.lua"] = { script = "/b.lua" },
      ["it lacks the folder /b"] = { cwd = "/b" },
      ["an argument that is not text"] = { args = { "a", {} } },
      ["a name too long for a file"] = { folders = { ("a/"):rep(1e5) } },
    } do
      forge({ ["files/a.lua"] = "" }, require "pl.tablex".union({ folders = { "files" } }, changes))
      text.contains(problem, replay().stderr)
    end
  end)

  for _, signal in ipairs { "INT", "KILL" } do
    it("leaves no scratch folder behind after SIG" .. signal, function()
      home:write("b.lua", ("io.popen 'kill -%s $PPID' while true do end"):format(signal))
      -- The pipe closes only when every process that has it is gone.
      local command = 'TMPDIR=$1 "$0" pack b.lua | cat'
      assert.equal(0, home:run({ "sh", "-c", command, require "spec.support.paths".moonjar, away:path "tmp" }, {}).code)
      assert.same({}, require "pl.dir".getdirectories(away:path "tmp"))
    end)
  end

  it("cannot unpack outside its scratch folder", function()
    for _, name in ipairs { "../../escaped", "files/../../../escaped", away:path "escaped" } do
      forge { [name] = "x" }
      text.contains("leads out of it", replay().stderr)
      assert.is_false(path.isfile(away:path "escaped"))
    end
  end)
end)
