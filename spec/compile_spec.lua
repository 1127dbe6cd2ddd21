local cache = require "moonjar.cache"
local dir = require "pl.dir"
local lfs = require "lfs"
local moonjar = require "moonjar"
local path = require "pl.path"
local paths = require "spec.support.paths"
local Sandbox = require "spec.support.sandbox"
local text = require "spec.support.text"
local utils = require "pl.utils"

local sandbox
before_each(function() sandbox = Sandbox.new() end)
after_each(function() sandbox:remove() end)

describe("the file name for Java text", function()
  for java, name in pairs {
    ["class A {} public final class B { public class C {} }"] = "B.java",
    ["package a . b; import c.record.D; interface E {} enum F {}"] = "a/b/E.java",
    ["// public class A\n/* public class B */ @C(D.class) public record E(int f) {}"] = "E.java",
    ['class A { String s = "}\\""; char c = \'}\'; String t = """\n"} public class B"""; }'] = "A.java",
    ["package 包; public @interface 注解 {}"] = "包/注解.java",
    ["open module a.b { exports c; }"] = "module-info.java",
  } do
    it("is " .. name .. " for " .. java:match "[^\n]*", function()
      assert.equal(name, require "moonjar.source".read(java, "/").name)
    end)
  end
end)

describe("moonjar.compile", function()
  it("compiles text and files together, with the names of locals", function()
    local file = sandbox:write("类.java", "\u{FEFF}package p;\r\npublic class 类 {}\r\n")
    local classes = moonjar.compile { file, "class A { void f() { p.类 someLocal = null; } }" }
    assert.is_true(path.isfile(classes .. "/p/类.class"))
    text.contains("someLocal", utils.readfile(classes .. "/A.class", true))
  end)

  it("reports an error at the text's own line", function()
    text.raises("the Java does not compile:\nA.java:2: error: incompatible types", function()
      moonjar.compile [[
        class A {
          int a = "";
        }]]
    end)
  end)

  it("reports an error in a file under its own path", function()
    local file = sandbox:write("B.java", "class B { oops }")
    text.raises(file .. ":1: error", function() moonjar.compile(file) end)
  end)

  it("names what is not Java source", function()
    text.raises('declares a class, or a path that ends in .java, not "Fill"', function() moonjar.compile "Fill" end)
    text.raises("Missing.java: No such file", function() moonjar.compile "Missing.java" end)
    text.raises("two sources are both A.java", function() moonjar.compile { "class A {}", "class A {}" } end)
  end)

  it("compiles again when a class that it used has changed, even within the second", function()
    local function compile_against(word)
      local library = moonjar.compile(('class Library { static final String WORD = "%s"; }'):format(word))
      sandbox:write("lib/Library.class", utils.readfile(library .. "/Library.class", true))
      local classes = moonjar.compile("class A { String s = Library.WORD; }", { classpath = sandbox:path "lib" })
      return utils.readfile(classes .. "/A.class", true)
    end
    text.contains("first", compile_against "first")
    text.contains("other", compile_against "other")
  end)

  local function library(word)
    return moonjar.compile(('package p; public class Library { public static final String WORD = "%s"; }'):format(word))
  end

  for name, install in pairs {
    ["a jar"] = function(word) return sandbox:jar("lib.jar", library(word)) end,
    ["a jar that another names in its Class-Path"] = function(word)
      sandbox:jar("lib/inner.jar", library(word))
      local outer = sandbox:path "outer.jar"
      return path.exists(outer) or sandbox:jar("outer.jar", moonjar.compile "class B {}", "Class-Path: lib/inner.jar")
    end,
    ["a package that is a link"] = function(word)
      sandbox:write("real/Library.class", utils.readfile(library(word) .. "/p/Library.class", true))
      lfs.link("../real", path.dirname(sandbox:write("lib/empty", "")) .. "/p", true)
      return sandbox:path "lib"
    end,
  } do
    it(("compiles again when %s has changed"):format(name), function()
      for _, word in ipairs { "first", "other" } do
        local classes = moonjar.compile("class A { String s = p.Library.WORD; }", { classpath = install(word) })
        text.contains(word, utils.readfile(classes .. "/A.class", true))
      end
    end)
  end

  it("compiles again when the JDK has changed, though its version has not", function()
    local home = sandbox:path "jdk"
    sandbox:write("jdk/release", 'JAVA_VERSION="17"\n')
    assert(lfs.link(paths.jdk() .. "/bin", home .. "/bin", true))
    local function compile_with(image)
      sandbox:write("jdk/lib/modules", image)
      return assert(require "moonjar.compiler".compile {
        java = { "class A {}" }, folder = "/", classpath = {}, jdk = { home = home, release = {} },
      })
    end
    assert.equal(compile_with "one", compile_with "one")
    assert.not_equal(compile_with "one", compile_with "two")
  end)
end)

describe("the cache", function()
  local function in_script(script)
    sandbox:write("a.lua", script)
    return sandbox:moonjar { "a.lua", env = { XDG_CACHE_HOME = sandbox:path "cache" } }
  end
  local FETCH = [[
    local function fetch(key)
      return assert(require "moonjar.cache".fetch({ key }, function() print("made " .. key); return true end))
    end
  ]]

  it("makes an entry once, in a folder that only its owner can enter", function()
    assert.equal("made a\nmade b\n", in_script(FETCH .. 'fetch "a"; fetch "b"; fetch "a"').stdout)
    assert.equal("rwx------", lfs.attributes(sandbox:path "cache/moonjar", "permissions"))
  end)

  it("makes an entry again when one of its files has gone or been cut short", function()
    assert.same({ code = 0, stdout = "true\ntrue\n", stderr = "" }, in_script [[
      local function compile() return require "moonjar".compile "class A {}" .. "/A.class" end
      for _, damage in ipairs { os.remove, function(file) io.open(file, "w"):close() end } do
        damage(compile())
        print(require "lfs".attributes(compile(), "size") > 0)
      end]])
  end)

  it("keeps nothing of a compilation that failed", function()
    assert.equal(1, in_script 'require "moonjar".compile "class A { oops }"'.code)
    assert.same({}, dir.getdirectories(sandbox:path "cache/moonjar"))
  end)

  it("drops the entries that were used longest ago, but none that may be in use", function()
    local old, recent = {}, sandbox:write("cache/moonjar/abc/file", "")
    for i = 1, cache.MOST_ENTRIES do
      old[i] = path.dirname(sandbox:write(("cache/moonjar/%032x/file"):format(i), ""))
      lfs.touch(old[i], i * 1000, i * 1000)
    end
    in_script(FETCH .. 'fetch "a"')
    assert.equal(cache.MOST_ENTRIES, #dir.getdirectories(sandbox:path "cache/moonjar"))
    assert.same({ false, false, true, true }, { path.isdir(old[1]), path.isdir(old[2]), path.isdir(old[3]),
      path.isfile(recent) })
  end)

  it("drops old entries once it is past its size, and what a killed process left", function()
    local function old_entry(name, size)
      local file <close> = assert(io.open(sandbox:write(("cache/moonjar/%s/file"):format(name), ""), "w"))
      assert(file:seek("set", size) and file:write "x")
      local entry = sandbox:path("cache/moonjar/" .. name)
      return lfs.touch(entry, 1000000000 - size, 1000000000 - size) and entry
    end
    local entries = { old_entry("a", 1), old_entry("b.draft", 2), old_entry("c", cache.MOST_BYTES) }
    in_script(FETCH .. 'fetch "a"')
    assert.same({ true, false, false }, require "pl.tablex".imap(path.isdir, entries))
  end)

  it("closes its folder to others if it finds it open", function()
    sandbox:run({ "mkdir", "-p", "-m", "777", "cache/moonjar" }, {})
    in_script(FETCH .. 'fetch "a"')
    assert.equal("rwx------", lfs.attributes(sandbox:path "cache/moonjar", "permissions"))
  end)

  it("gives processes that race one whole entry", function()
    sandbox:write("a.lua", 'assert(io.open(require "moonjar".compile "class A {}" .. "/A.class")); print "ok"')
    local outcome = sandbox:run({ "sh", "-c", '"$0" a.lua & "$0" a.lua & "$0" a.lua & wait', paths.moonjar },
      { env = { XDG_CACHE_HOME = sandbox:path "cache" } })
    assert.same({ "ok\nok\nok\n", "" }, { outcome.stdout, outcome.stderr })
    assert.equal(1, #dir.getdirectories(sandbox:path "cache/moonjar"))
  end)

  it("moves to the temporary folder when the usual one cannot be made", function()
    sandbox:write("cache", "a file")
    sandbox:write("a.lua", 'print((require "moonjar.cache".folder()))')
    local outcome = sandbox:moonjar { "a.lua", env = { XDG_CACHE_HOME = sandbox:path "cache", TMPDIR = sandbox.root } }
    text.contains(sandbox:path "moonjar-", outcome.stdout)
  end)
end)
