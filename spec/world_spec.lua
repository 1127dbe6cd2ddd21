local lfs = require "lfs"
local moonjar = require "moonjar"
local paths = require "spec.support.paths"
local Sandbox = require "spec.support.sandbox"
local tablex = require "pl.tablex"
local utils = require "pl.utils"

local JAVA = [[
  import java.nio.file.*;
  import java.util.*;

  class Property {
    public static void main(String[] keys) { for (String key : keys) System.out.println(System.getProperty(key)); }
  }
  class Surroundings {
    public static void main(String[] args) {
      System.out.println(new TreeMap<>(System.getenv()));
      System.out.println(System.currentTimeMillis() / 60_000 * 60);
      System.out.println(ProcessHandle.current().pid());
    }
  }
  class Copy {
    public static void main(String[] args) throws Exception {
      Files.copy(Path.of(args[0]).toRealPath(), Path.of(args[1]));
    }
  }
  class Stays {
    static Object of(Path path) throws Exception { return Files.readAttributes(path, "fileKey,lastModifiedTime"); }
    public static void main(String[] args) throws Exception {
      Path folder = Path.of("full"), file = Files.writeString(folder.resolve("file"), "");
      Files.setLastModifiedTime(folder, java.nio.file.attribute.FileTime.fromMillis(5000));
      List<Object> before = List.of(of(folder), of(file));
      System.out.print(folder.toFile().delete() + " " + Path.of("missing").toFile().renameTo(file.toFile()) + " ");
      System.out.print(file.toFile().renameTo(file.toFile()) + " ");
      System.out.print(before.equals(List.of(of(folder), of(file))));
    }
  }
  class Load {
    public static void main(String[] args) throws Exception { System.out.print(Class.forName(args[0])); }
  }
  class Entropy {
    public static void main(String[] args) { System.out.print(UUID.randomUUID()); }
  }
  class Busy {
    public static void main(String[] args) throws Exception {
      StringBuffer order = new StringBuffer();
      List<Thread> threads = new ArrayList<>();
      for (char name : "abc".toCharArray()) threads.add(new Thread(() -> {
        for (int i = 0; i < 20_000; i++) if (new int[50].hashCode() % 1000 == 0) order.append(name);
      }));
      for (Thread thread : threads) thread.start();
      for (Thread thread : threads) thread.join();
      System.out.println(order);
      System.out.println(List.of(new Random().nextLong(), System.nanoTime(), Set.of("a", "b", "c", "d")));
      System.out.println(Class.forName("Library").getProtectionDomain().getCodeSource());
    }
  }]]

local function run(options, ...)
  local vm <close> = moonjar.new(tablex.union({ java = JAVA }, options))
  return vm:run(...)
end

local sandbox, library
before_each(function() sandbox, library = Sandbox.new(), moonjar.compile "public class Library {}" end)
after_each(function() sandbox:remove() end)

describe("the fixed world", function()
  it("has stand-ins for the JDK, the class path and the working folder", function()
    sandbox:jar("lib/b.jar", library)
    assert(lfs.link("b.jar", sandbox:path "lib/a.jar", true))
    local options = { classpath = { sandbox:path "lib/*", library } }
    assert.equal("/moonjar/jdk\n/moonjar/work\n" ..
      "/moonjar/classpath/1:/moonjar/classpath/2/a.jar:/moonjar/classpath/2/b.jar:/moonjar/classpath/3\n",
      run(options, "Property", "java.home", "user.dir", "java.class.path").stdout)
  end)

  it("has a fixed user, locale, zone, environment, time and pid", function()
    assert.equal("moonjar\n/moonjar/work\nen\nUTC\n",
      run({}, "Property", "user.name", "user.home", "user.language", "user.timezone").stdout)
    assert.equal("{HOME=/moonjar/work, LANG=C.UTF-8, PATH=/usr/local/bin:/usr/bin:/bin, TZ=UTC, USER=moonjar}\n" ..
      "1704067200\n4242\n", run({}, "Surroundings").stdout)
  end)

  it("lets a script change each", function()
    local env = { A = 1, HOME = "/home", PATH = false, USER = false }
    assert.equal("{A=1, HOME=/home, LANG=C.UTF-8, TZ=UTC}\n600\n7\n",
      run({ env = env, start_time = 600, pid = 7 }, "Surroundings").stdout)
    assert.equal(("de\n%s\n"):format(sandbox.root),
      run({ flags = { "-Duser.language=de" }, real_paths = true, cwd = sandbox.root }, "Property", "user.language",
        "user.dir").stdout)
  end)

  it("reads and writes real files through the working folder", function()
    sandbox:write("work/输入", "text")
    assert.equal("", run({ cwd = sandbox:path "work" }, "Copy", "输入", "../copy").stderr)
    assert.equal("text", utils.readfile(sandbox:path "copy"))
  end)

  it("keeps a file's number and date through a delete or a rename that leaves it where it is", function()
    sandbox:write("full/file", "")
    assert.equal("false false true true", run({ cwd = sandbox.root }, "Stays").stdout)
  end)

  it("follows a manifest's Class-Path, sideways and upwards", function()
    local empty = moonjar.compile "class Empty {}"
    sandbox:jar("app/bin/app.jar", empty, "Main-Class: Load\nClass-Path: sibling.jar")
    sandbox:jar("app/bin/sibling.jar", empty, "Class-Path: app.jar ../../shared%20code/library.jar")
    sandbox:jar("shared code/library.jar", library)
    assert.equal("class Library", run({ classpath = sandbox:path "app/bin/app.jar" }, "Load", "Library").stdout)
  end)

  it("passes over a name in Class-Path that has a zero byte, which the system would cut short", function()
    local jar = sandbox:jar("a.jar", library, "Class-Path: a.jar%00/a.jar b.jar")
    local jars = require "moonjar.jar"
    assert.same({ "b.jar" }, jars.class_path(jars.read(jar)))
    local vm <close> = moonjar.new { classpath = jar }
    assert.equal("Library", vm:facts(vm:class "Library").name)
  end)

  it("opens each jar once to check it, follow its Class-Path and find what was compiled against it", function()
    local first, second = sandbox:jar("a.jar", library, "Class-Path: b.jar"), sandbox:jar("b.jar", library)
    local opened = spy.on(require "moonjar.core", "open_zip")
    finally(function() opened:revert() end)
    local _ <close> = moonjar.new { java = "class Empty {}", classpath = { first, second } }
    assert.spy(opened).called(2)
  end)

  it("runs the jar that the flags name", function()
    local jar = sandbox:jar("a.jar", moonjar.compile(JAVA), "Main-Class: Property")
    local vm <close> = moonjar.new { flags = { "-jar", jar } }
    assert.equal("/moonjar/classpath/1/a.jar\n", vm:run(nil, "java.class.path").stdout)
  end)

  it("says that real entropy cannot be repeated, and can seed it", function()
    local real = run({}, "Entropy")
    assert.is_false(real.repeatable)
    assert.is_string(real.outside)
    local seeded = run({ seeded_entropy = true }, "Entropy")
    assert.is_true(seeded.repeatable)
    assert.equal(seeded.stdout, run({ seeded_entropy = true }, "Entropy").stdout)
  end)
end)

describe("a run is the same", function()
  it("twenty times over, from other folders and with other runs beside it", function()
    local jar = utils.readfile(sandbox:jar("library.jar", library), true)
    for _, folder in ipairs { "a", "a much longer/名字" } do
      sandbox:write(folder .. "/library.jar", jar)
      sandbox:write(folder .. "/a.lua", ([[
        for _ = 1, 5 do
          local vm <close> = require "moonjar".new { java = %q, classpath = "library.jar", heap = "8m" }
          local result = vm:run "Busy"
          assert(result.exit_code == 0 and result.repeatable, result.stderr)
          print(result.ticks, result.fingerprint)
        end]]):format(JAVA))
    end
    local outcome = sandbox:run({ "sh", "-c", [[
      "$0" a/a.lua & "$0" a\ much*/*/a.lua & TZ=Asia/Tokyo LC_ALL=C "$0" a/a.lua & cd a && "$0" a.lua; wait]],
    }, { paths.moonjar })
    assert.equal("", outcome.stderr)
    assert.equal(outcome.stdout:match "^%d+\t%x+\n":rep(20), outcome.stdout)
  end)

  it("for one seed, and differs for another", function()
    local function fingerprint(seed)
      return run({ classpath = library, heap = "8m", seed = seed }, "Busy").fingerprint
    end
    assert.equal(fingerprint(1), fingerprint(1))
    assert.not_equal(fingerprint(1), fingerprint(2))
  end)
end)
