local contains = require "spec.support.text".contains
local java_project = require "spec.support.java_project"
local json = require "dkjson"
local moonjar = require "moonjar"
local path = require "pl.path"
local raises = require "spec.support.text".raises
local Sandbox = require "spec.support.sandbox"
local utils = require "pl.utils"

local sandbox
before_each(function() sandbox = Sandbox.new() end)
after_each(function() sandbox:remove() end)

local function main_printing(expression)
  return ("package shop; public class Main { public static void main(String[] a) { System.out.print(%s); } }"):format(
    expression)
end

local function output_of(folder)
  local vm <close> = moonjar.new { classpath = moonjar.project(sandbox:path(folder)) }
  return vm:run "shop.Main".stdout
end

describe("moonjar.project", function()
  it("asks Maven for a module's classes, siblings and dependencies, and again only after a change", function()
    java_project.use_maven_offline(sandbox, "p")
    sandbox:write("p/pom.xml", java_project.pom("all",
      "<packaging>pom</packaging><modules><module>base</module><module>app</module></modules>"))
    sandbox:write("p/base/pom.xml", java_project.pom("base", "<build><outputDirectory>out</outputDirectory></build>"))
    sandbox:write("p/base/src/main/java/Base.java", "package shop; class Base { static int n = 1; }")
    sandbox:write("p/app/pom.xml", java_project.pom("app", java_project.dependencies "shop:base:1"))
    sandbox:write("p/app/src/main/java/shop/Main.java", main_printing "Base.n")
    assert.equal("1", output_of "p/app")

    sandbox:write("p/mvnw", "echo asked again; exit 1")
    assert.equal("1", output_of "p/app")
    os.remove(sandbox:path "p/mvnw")

    sandbox:write("p/app/pom.xml",
      java_project.pom("app", java_project.dependencies("shop:base:1", "com.google.code.gson:gson:debian")))
    sandbox:write("p/app/src/main/java/shop/Main.java", main_printing "new com.google.gson.JsonPrimitive(Base.n + 1)")
    assert.equal("2", output_of "p/app")
  end)

  it("asks Gradle", function()
    sandbox:write("p/gradlew", ('exec gradle --offline --no-daemon --gradle-user-home .home "$@"'))
    sandbox:write("p/build.gradle", ([[
      apply plugin: 'java'
      repositories { maven { url 'file://%s' } }
      dependencies { implementation 'com.google.code.gson:gson:debian' }]]):format(java_project.REPOSITORY))
    sandbox:write("p/src/test/java/shop/Main.java", main_printing "new com.google.gson.JsonPrimitive(3)")
    assert.equal("3", output_of "p")
  end)

  it("compiles a plain project against the jars in its lib", function()
    sandbox:jar("p/lib/base.jar", moonjar.compile "package shop; class Base { static int n = 4; }")
    sandbox:write("p/src/shop/Main.java", main_printing "Base.n")
    assert.equal("4", output_of "p")
  end)

  for _, temporary in ipairs { "", ".", "/missing" } do
    it(("gives the build an absolute scratch folder though TMPDIR is %q"):format(temporary), function()
      sandbox:write("p/pom.xml", "")
      sandbox:write("p/mvnw", 'echo "$@"; exit 1')
      sandbox:write("a.lua", 'require "moonjar".project "p"')
      assert.matches("=/tmp/moonjar%-", sandbox:moonjar { "a.lua", env = { TMPDIR = temporary } }.stderr)
    end)
  end

  it("passes on what a failed build says", function()
    sandbox:write("p/pom.xml", "")
    sandbox:write("p/mvnw", "echo 'Main.java:3: cannot find symbol'; exit 1")
    raises("Maven could not build " .. sandbox:path "p" .. ":\nMain.java:3", function() output_of "p" end)
  end)
end)

describe("moonjar init", function()
  it("writes a spec that passes and the editor's settings, and overwrites neither", function()
    sandbox:write("src/shop/Main.java", main_printing "1")
    assert.equal(0, sandbox:moonjar { "init" }.code)
    contains("1 success / 0 failures / 0 errors", sandbox:moonjar { "spec" }.stdout)
    local library = json.decode(utils.readfile(sandbox:path ".luarc.json"))["workspace.library"][1]
    assert.is_true(path.isfile(library .. "/moonjar/init.lua"))

    sandbox:write("spec/memory_spec.lua", "mine")
    contains("Left spec/memory_spec.lua as it was", sandbox:moonjar { "init" }.stdout)
    assert.equal("mine", utils.readfile(sandbox:path "spec/memory_spec.lua"))
  end)

  it("writes nothing where there is no project", function()
    local outcome = sandbox:moonjar { "init" }
    assert.equal(1, outcome.code)
    contains("is not a Java project", outcome.stderr)
    assert.is_false(path.exists(sandbox:path "spec"))
  end)
end)
