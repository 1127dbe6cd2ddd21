local assert = require "moonjar.assert"
local dir = require "pl.dir"
local moonjar = require "moonjar"
local paths = require "spec.support.paths"
local Sandbox = require "spec.support.sandbox"
local text = require "spec.support.text"
local utils = require "pl.utils"

-- It prints all that it can see of its files, so that the fingerprint shows any difference.
local JAVA = [[
  import java.io.*;
  import java.nio.*;
  import java.nio.channels.*;
  import java.nio.file.*;
  import java.nio.file.attribute.*;
  import java.util.*;
  class Store {
    static final List<Object> kept = new ArrayList<>();
    static String tag = "";
    static void show(File file) throws Exception {
      BasicFileAttributes attributes = Files.readAttributes(file.toPath(), BasicFileAttributes.class);
      System.out.println(file + " " + attributes.lastModifiedTime().toMillis() + attributes.fileKey());
      if (file.isFile()) System.out.println(Files.readString(file.toPath()));
      else for (File inner : file.listFiles()) show(inner);
    }
    public static void main(String[] args) throws Exception {
      OutputStream log = new FileOutputStream("log", true);
      RandomAccessFile table = new RandomAccessFile("table", "rw");
      FileChannel nameless = FileChannel.open(Path.of("nameless"), StandardOpenOption.CREATE, StandardOpenOption.READ,
          StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE);
      for (int round = 0; round < 6; round++) {
        kept.add(new int[round]);
        log.write((tag + round).getBytes());
        table.seek(0);
        int counter = table.read();
        table.seek(0);
        table.write(counter + 1);
        table.setLength(6 - round);
        nameless.write(ByteBuffer.allocate(1 + (int) nameless.size()));
        Files.writeString(Path.of("folder" + round, "new"), "round " + round + " of " + nameless.size());
        Files.move(Path.of("folder" + round, "new"), Path.of("folder" + round, "old"), StandardCopyOption.ATOMIC_MOVE);
        Files.move(Path.of("folder" + round), Path.of("folder" + (round + 1)));
        if (!new File("flag").delete()) Files.createDirectory(Path.of("flag"));
        show(new File("."));
      }
    }
  }]]

local BEFORE = { log = "old:", table = "a-----", ["folder0/old"] = "first", ["folder0/other"] = "same" }
local AFTER = { log = "old:012345", table = "g", ["folder6/old"] = "round 5 of 63", ["folder6/other"] = "same" }

local function files_in(sandbox)
  local files = {}
  for _, file in ipairs(dir.getallfiles(sandbox.root)) do files[file:sub(#sandbox.root + 2)] = utils.readfile(file) end
  return files
end

local function run_to_round(vm, round)
  local _hook <close> = vm:break_at("Store:22", function(frame) return frame.locals.round == round end)
  vm:continue()
end

local function record(sandbox)
  local vm = moonjar.new { java = JAVA, cwd = sandbox.root }
  vm:start "Store"
  vm:record()
  return vm
end

describe("going back over changes to files", function()
  local expected
  setup(function()
    local sandbox <close> = Sandbox.new(BEFORE)
    local vm <close> = moonjar.new { java = JAVA, cwd = sandbox.root }
    expected = vm:run "Store"
  end)

  local function finish(vm, sandbox)
    local result = vm:run()
    assert.same({ expected.stdout, expected.fingerprint }, { result.stdout, result.fingerprint })
    assert.same(AFTER, files_in(sandbox))
  end

  it("leaves the real ones alone, and goes on with them where it left off", function()
    local sandbox <close> = Sandbox.new(BEFORE)
    local vm <close> = record(sandbox)
    for _, round in ipairs { 2, 3, 5 } do
      run_to_round(vm, round)
      local files = files_in(sandbox)
      assert.equal("old:" .. ("012345"):sub(1, round), files.log)
      for _ = 1, 8 do vm:reverse_step() end
      assert.equal(22, vm:pinned(vm:statics("Store").kept.elementData[round - 2]).frame.line)
      assert.same(files, files_in(sandbox))
    end
    finish(vm, sandbox)
    assert.equal("start", vm:reverse_continue().reason)
    finish(vm, sandbox)
  end)

  it("returns to marks in any order, in a branch too", function()
    local sandbox <close> = Sandbox.new(BEFORE)
    local vm <close> = moonjar.new { java = JAVA, cwd = sandbox.root }
    vm:start "Store"
    local marks = {}
    for round = 1, 4 do
      run_to_round(vm, round)
      marks[round] = vm:checkpoint()
    end
    for _, round in ipairs { 2, 2, 4, 1, 3 } do
      vm:rewind(marks[round])
      run_to_round(vm, round + 1)
    end
    vm:rewind(marks[2])
    assert.equal(expected.fingerprint, vm:branch(function()
      vm:run()
      vm:rewind(marks[1])
      return vm:run().fingerprint
    end))
    finish(vm, sandbox)
  end)

  it("keeps other changes than before to private copies, says so, and removes those", function()
    local sandbox <close> = Sandbox.new(BEFORE)
    local home <close> = Sandbox.new { ["Store.java"] = JAVA, ["tmp/stays"] = "", ["a.lua"] = [[
      local vm = require "moonjar".new { java = "Store.java", cwd = arg[1] }
      vm:start "Store"
      local mark = vm:checkpoint()
      vm:break_at("Store:34", function(frame) return frame.locals.round == 1 end)
      vm:continue()
      vm:rewind(mark)
      vm:statics("Store").tag = "x"
      io.write(vm:run().stdout)
      os.exit(0)]] }
    local outcome = home:moonjar { "a.lua", sandbox.root, env = { TMPDIR = home:path "tmp" } }
    text.contains("it has private copies", outcome.stderr)
    text.contains("old:x0x1x2x3x4x5", outcome.stdout)
    assert.equal("old:01", files_in(sandbox).log)
    assert.same({}, dir.getdirectories(home:path "tmp"))
  end)

  it("leaves another VM with the real files, and refuses to take that back too", function()
    local first <close> = Sandbox.new(BEFORE)
    local second <close> = Sandbox.new(BEFORE)
    local behind <close> = record(first)
    local other <close> = record(second)
    run_to_round(behind, 3)
    behind:reverse_continue()
    finish(other, second)
    text.raises("another VM has gone back", function() other:reverse_continue() end)
    finish(behind, first)
    assert.equal("start", other:reverse_continue().reason)
  end)

  it("is refused by name once Java has seen another's change, and a file mapped for writing is not kept", function()
    local sandbox <close> = Sandbox.new { file = "one" }
    local vm <close> = moonjar.new { cwd = sandbox.root }
    local file = vm:call("java.io.File", "new", "file")
    vm:call(file, "length")
    local mark = vm:checkpoint()
    assert(require "lfs".touch(sandbox:path "file", 1, 1))
    vm:call(file, "length")
    text.raises("a file that something else changed", function() vm:rewind(mark) end)
    local channel = vm:call(vm:call("java.io.RandomAccessFile", "new", file, "rw"), "getChannel")
    local _mapped = vm:call(channel, "map", vm:statics "java.nio.channels.FileChannel$MapMode".READ_WRITE, 0, 1)
    text.raises("a file mapped for writing", function() vm:checkpoint() end)
  end)

  it("is refused by name if a file is too large to copy", function()
    local sandbox <close> = Sandbox.new(BEFORE)
    local log <close> = assert(io.open(sandbox:path "log", "w"))
    assert(log:seek("set", moonjar.bytes "300m") and log:write "." and log:flush())
    local vm <close> = record(sandbox)
    local mark = vm:checkpoint()
    local _hook <close> = vm:break_at "Store:25"
    vm:continue()
    text.raises("exceed 256 MB", function() vm:rewind(mark) end)
    vm:next()
    assert.equal(25, vm:reverse_step().frame.line)
  end)
end)

-- Each method calls `pause` four times. It starts with the files `f` and `d/x`.
local WAYS = [[
  import static java.nio.file.StandardOpenOption.*;
  import java.io.*;
  import java.nio.channels.*;
  import java.nio.file.*;
  import java.nio.file.attribute.*;
  class Ways {
    static String tag = "a";
    static final Path F = Path.of("f"), D = Path.of("d"), X = Path.of("d/x");
    static void pause() {}
    static void pause(int times) { while (times-- > 0) pause(); }
    static void append(Path file) throws Exception { Files.writeString(file, tag, APPEND); pause(); }
    static void folderBecomesLink() throws Exception {
      append(X);
      Files.createSymbolicLink(D, Files.move(D, Path.of("e")).toAbsolutePath());
      for (int i = 0; i < 3; i++) append(X);
    }
    static void mapping() throws Exception {
      FileChannel channel = FileChannel.open(F, READ, WRITE);
      pause(4);
      channel.map(FileChannel.MapMode.READ_WRITE, 0, 1).put((byte) 'm');
    }
    static void child() throws Exception {
      for (int i = 0; i < 3; i++) append(F);
      new ProcessBuilder("cp", "f", "g").start().waitFor();
    }
    static void permissions() throws Exception {
      var view = Files.getFileAttributeView(F, PosixFileAttributeView.class, LinkOption.NOFOLLOW_LINKS);
      for (String mode : "rwx------ rw------- rwxr----- rw-r-----".split(" ")) {
        System.out.println(PosixFilePermissions.toString(view.readAttributes().permissions()));
        view.setPermissions(PosixFilePermissions.fromString(mode));
        pause();
      }
    }
    static void folderMode() throws Exception {
      pause(4);
      System.out.println(PosixFilePermissions.toString(Files.getPosixFilePermissions(Files.move(D, Path.of("e")))));
    }
    static void nameless() throws Exception {
      OutputStream out = new FileOutputStream("f");
      InputStream in = new FileInputStream("f");
      Files.delete(F);
      for (int i = 0; i < 4; i++, pause()) {
        out.write(i);
        System.out.println(in.available());
      }
    }
    static void listing() throws Exception {
      Path moved = Files.move(D, Path.of("e"));
      pause(2);
      try (DirectoryStream<Path> names = Files.newDirectoryStream(moved)) {
        append(F);
        append(F);
        for (Path name : names) System.out.println(name);
      }
    }
    static void readOnly() throws Exception {
      OutputStream out = new FileOutputStream("f", true);
      F.toFile().setReadOnly();
      for (int i = 0; i < 4; i++, pause()) out.write('0' + i);
    }
    static void hardLink() throws Exception { Files.createLink(Path.of("g"), F); pause(); append(F); }
    public static void main(String[] args) throws Exception { Ways.class.getDeclaredMethod(args[0]).invoke(null); }
  }]]

describe("the real files of a program", function()
  local FILES = { f = "old", ["d/x"] = "old" }

  local function start(sandbox, way)
    local vm = moonjar.new { java = WAYS, cwd = sandbox.root }
    vm:start("Ways", way)
    vm:break_at "Ways:9"
    return vm
  end

  local function describe_files(sandbox)
    return sandbox:run({ "sh", "-c", "find . -type f -printf '%p %m ' -exec md5sum {} ';' | sort" }, {}).stdout
  end

  local function finish(vm, sandbox)
    local result = vm:run()
    assert.completes(result)
    return { result.stdout, result.fingerprint, describe_files(sandbox) }
  end

  for way in ("folderBecomesLink mapping child permissions folderMode nameless listing"):gmatch "%a+" do
    it("end as after one unbroken run, with " .. way, function()
      local plain <close> = Sandbox.new(FILES)
      local unbroken <close> = start(plain, way)
      local expected = finish(unbroken, plain)

      local sandbox <close> = Sandbox.new(FILES)
      local vm <close> = start(sandbox, way)
      local marks = { vm:checkpoint() }
      for pauses = 1, 3 do
        vm:continue()
        if pauses < 3 then marks[#marks + 1] = vm:checkpoint() end
      end
      local files = describe_files(sandbox)
      for index = #marks, 1, -1 do
        vm:rewind(marks[index])
        if way ~= "child" then assert.equal(expected[1], vm:branch(function() return vm:run().stdout end)) end
        assert.equal(files, describe_files(sandbox))
      end
      if way == "nameless" then vm:rewind(marks[2]) end
      assert.same(expected, finish(vm, sandbox))
    end)
  end

  it("are not left for copies that could never be found the same", function()
    local sandbox <close> = Sandbox.new(FILES)
    local vm <close> = start(sandbox, "hardLink")
    local mark = vm:checkpoint()
    vm:continue()
    text.raises("have hard links", function() vm:rewind(mark) end)
    vm:run()
    assert.equal("olda", utils.readfile(sandbox:path "g"))
  end)

  ---Runs a script that has gone back over the program's first two pauses. Even for root, modes count.
  local function run_after_rewind(sandbox, way, rest)
    sandbox:write("Ways.java", WAYS)
    sandbox:write("a.lua", [[
      local vm <close> = require "moonjar".new { java = "Ways.java" }
      vm:start("Ways", arg[1])
      vm:break_at "Ways:9"
      vm:continue()
      local mark = vm:checkpoint()
      vm:continue()
      vm:rewind(mark)
      ]] .. rest)
    local is_root = require "lfs".attributes("/proc/self", "uid") == 0
    local program = is_root and { "setpriv", "--bounding-set=-dac_override", paths.moonjar } or { paths.moonjar }
    return sandbox:run(program, { "a.lua", way })
  end

  it("get each write once, though one has been made read-only while open", function()
    local sandbox <close> = Sandbox.new(FILES)
    local outcome = run_after_rewind(sandbox, "readOnly", "vm:branch(function() vm:run() end) vm:run()")
    assert.same({ "", "old0123" }, { outcome.stderr, utils.readfile(sandbox:path "f") })
  end)

  for what, rest in pairs {
    ["as many changes, but others"] = 'vm:statics("Ways").tag = "b" vm:continue()',
    ["fewer changes"] = 'pcall(vm.call, vm, "java.lang.System", "exit", 0) vm:run()',
  } do
    it("are said to be out of step after a rerun that makes " .. what, function()
      local sandbox <close> = Sandbox.new(FILES)
      text.contains("it has private copies", run_after_rewind(sandbox, "child", rest).stderr)
      assert.equal("oldaa", utils.readfile(sandbox:path "f"))
    end)
  end
end)
