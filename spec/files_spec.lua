-- Files as people really save them, and jars as tools really make them.
local moonjar = require "moonjar"
local paths = require "spec.support.paths"
local process = require "spec.support.process"
local Sandbox = require "spec.support.sandbox"
local utils = require "pl.utils"

local C_LOCALE = { LC_ALL = "C" }

local function as_windows_saves(text)
  return "\u{feff}" .. text:gsub("\n", "\r\n")
end

local function said(text)
  return { code = 0, stdout = text, stderr = "" }
end

describe("with a byte-order mark, CRLF, no last newline and Chinese names, under LANG=C,", function()
  local sandbox

  setup(function()
    sandbox = Sandbox.new {
      ["你好.java"] = as_windows_saves [[
        public class 你好 {
          public static void main(String[] args) {
            System.out.print("好" + args[0]);
          }
        }]],
      ["脚 本.lua"] = as_windows_saves [[
        local vm = require "moonjar".new { java = "你好.java" }
        io.write(vm:run("你好", "名").stdout)]],
      ["参 数"] = as_windows_saves '# 说明\n-Xmx32m\n"你好.java"\n名',
    }
  end)

  teardown(function() sandbox:remove() end)

  it("a script and its Java work", function()
    assert.same(said "好名", sandbox:moonjar { "脚 本.lua", env = C_LOCALE })
  end)

  it("piped commands work", function()
    local commands = as_windows_saves "next\ncontinue"
    local outcome = sandbox:moonjar { "debug", "你好.java", "名", stdin = commands, env = C_LOCALE }
    assert.matches("好名", outcome.stdout)
  end)

  it("an argument file and a source file run", function()
    assert.same(said "好名", sandbox:moonjar { "run", "@参 数", env = C_LOCALE })
  end)

  it("a source file is explained", function()
    assert.matches("^好名\nNo shortage", sandbox:moonjar { "explain", "你好.java", "名", env = C_LOCALE }.stdout)
  end)

  it("a source file among a script's flags runs", function()
    local vm <close> = moonjar.new { flags = { sandbox:path "你好.java" } }
    assert.equal("好名", vm:run(nil, "名").stdout)
  end)
end)

it("a program that java can start in the C locale has its default charset, and can open any file", function()
  local sandbox <close> = Sandbox.new { ["文件"] = "text" }
  local classes = moonjar.compile [[
    public class Read {
      public static void main(String[] args) throws Exception {
        java.nio.file.Path file = java.nio.file.Path.of(System.getenv("FOLDER"), "文件");
        System.out.print(java.nio.charset.Charset.defaultCharset() + " " + java.nio.file.Files.size(file));
      }
    }]]
  assert(require "lfs".link(sandbox.root, sandbox.root:match "^%S+", true))
  finally(function() os.remove(sandbox.root:match "^%S+") end)
  local env = { LC_ALL = "C", FOLDER = sandbox.root:match "^%S+" }
  assert.same(said "US-ASCII 4", process.run { paths.moonjar, "run", "-cp", classes, "Read", cwd = "/", env = env })
end)

describe("a jar", function()
  local MAIN = [[
    package app;
    public class Main {
      public static void main(String[] args) throws Exception {
        System.out.print(Class.forName("lib.Part").getSimpleName());
        if (Main.class.getSigners() != null) System.out.print(" signed");
      }
    }]]
  -- As Spring Boot does, it reads a jar that is stored inside its own, from the bytes of the outer file.
  local NESTING = [[
    import java.io.*;
    import java.util.jar.*;
    public class Nesting extends ClassLoader {
      @Override protected Class<?> findClass(String name) throws ClassNotFoundException {
        try (RandomAccessFile file = new RandomAccessFile(
            new File(Nesting.class.getProtectionDomain().getCodeSource().getLocation().toURI()), "r")) {
          byte[] all = new byte[(int) file.length()];
          file.readFully(all);
          String text = new String(all, "ISO-8859-1");
          int start = text.indexOf("PK\3\4", text.indexOf("BOOT-INF/lib/inner.jar"));
          JarInputStream inner = new JarInputStream(new ByteArrayInputStream(all, start, all.length - start));
          while (!inner.getNextEntry().getName().equals(name.replace('.', '/') + ".class")) continue;
          byte[] code = inner.readAllBytes();
          return defineClass(name, code, 0, code.length);
        } catch (Exception e) { throw new ClassNotFoundException(name, e); }
      }
      public static void main(String[] args) throws Exception {
        new Nesting().loadClass("app.Main").getMethod("main", String[].class).invoke(null, (Object) args);
      }
    }]]
  local LINES = "Main-Class: app.Main\nClass-Path: ../库/part.jar"
  local MANIFEST = "Manifest-Version: 1.0\n" .. LINES .. "\n"
  local sandbox

  local function shell(line)
    local env = { PATH = paths.jdk() .. "/bin:" .. os.getenv "PATH" }
    process.check { "bash", "-ec", line, cwd = sandbox.root, env = env }
  end

  setup(function()
    sandbox = Sandbox.new {
      ["clean/META-INF/MANIFEST.MF"] = MANIFEST,
      ["marked/META-INF/MANIFEST.MF"] = as_windows_saves(LINES .. "\n"),
      ["unended/META-INF/MANIFEST.MF"] = MANIFEST:sub(1, -2),
      ["nested/META-INF/MANIFEST.MF"] = "Main-Class: Nesting\nClass-Path: ../库/part.jar\n",
      ["launch.sh"] = '#!/bin/sh\nexec java -jar "$0" "$@"\n',
    }
    sandbox:jar("库/part.jar", moonjar.compile "package lib; public class Part {}")
    shell(("mkdir '应 用'; for to in clean marked unended; do cp -r %s/. $to; done; cp -r %s/. nested"):format(
      utils.quote_arg(moonjar.compile(MAIN)), utils.quote_arg(moonjar.compile(NESTING))))
    shell "cd clean; zip -qr ../plain.jar ."
  end)

  teardown(function() sandbox:remove() end)

  for i, case in ipairs {
    { "whose manifest has a byte-order mark and CRLF", 'cd marked; zip -qr "$JAR" .' },
    { "whose manifest has no last newline", 'cd unended; zip -qr "$JAR" .' },
    { "that is stored", 'cd clean; zip -0qr "$JAR" .' },
    { "that is Zip64", 'cd clean; zip -fz -qr "$JAR" .' },
    { "with a launch script in front", 'cat launch.sh plain.jar >"$JAR"' },
    { "with a launch script in front, and its offsets adjusted", 'cat launch.sh plain.jar >"$JAR"; zip -qA "$JAR"' },
    { "with a launch script in front, whose manifest has a byte-order mark",
      'cd marked; zip -qr ../marked.jar .; cat ../launch.sh ../marked.jar >"$JAR"' },
    { "with a launch script in front and a jar inside", [[
      mkdir -p nested/BOOT-INF/lib; cp plain.jar nested/BOOT-INF/lib/inner.jar
      cd nested; zip -0qr ../nested.jar .
      cat ../launch.sh ../nested.jar >"$JAR"]] },
    { "that is signed", [[
      cp plain.jar signed.jar; export KEYS="-keystore keys -storepass secret"
      keytool -genkeypair $KEYS -alias test -dname CN=test -keyalg EC; jarsigner $KEYS signed.jar test
      cp signed.jar "$JAR"]], "Part signed" },
  } do
    local name, recipe, expected = case[1], case[2], case[3] or "Part"
    it(name .. " runs, under LANG=C and in a script's VM", function()
      local jar = sandbox:path(("应 用/%d.jar"):format(i))
      shell(("JAR=%s; %s"):format(utils.quote_arg(jar), recipe))
      assert.same(said(expected), sandbox:moonjar { "run", "-jar", jar, env = C_LOCALE })
      local main = name:find "inside" and "Nesting" or "app.Main"
      assert.same(said(expected), sandbox:moonjar { "run", "-cp", jar, main, env = C_LOCALE })
      local vm <close> = moonjar.new { flags = { "-jar", jar } }
      local result = vm:run()
      assert.same(said(expected), { code = result.exit_code, stdout = result.stdout, stderr = result.stderr })
    end)
  end
end)
