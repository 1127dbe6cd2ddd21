-- Has a build tool compile a project, tests included, and say what its class path is.
local core = require "moonjar.core"
local dir = require "pl.dir"
local List = require "pl.List"
local path = require "pl.path"
local utils = require "pl.utils"

---@class moonjar.BuildTool
---@field name string
---@field files string[] any of which marks a folder as its project
---@field program string
---@field wrapper string the script that a project may have in place of the program
---@field output string the folder that a clean removes
---@field arguments fun(folder: string, top: string, scratch: string): string[]
---@field read fun(scratch: string): string[] the class path, perhaps with repeats and missing files

---@type moonjar.BuildTool
local maven = {
  name = "Maven", files = { "pom.xml" }, program = "mvn", wrapper = "mvnw", output = "target",

  -- Each module writes its dependencies to a file. Maven fills in the file's name, which so tells where that
  -- module's own classes are.
  arguments = function(folder, top, scratch)
    local file = scratch .. "${project.build.testOutputDirectory}/@${project.build.outputDirectory}/@"
    local words = List { "--batch-mode", "--quiet", "--file", top .. "/pom.xml" }
    if folder ~= top then words:extend { "--projects", path.relpath(folder, top), "--also-make" } end
    return words:extend {
      "test-compile", "org.apache.maven.plugins:maven-dependency-plugin:build-classpath", "-Dmdep.outputFile=" .. file,
    }
  end,

  read = function(scratch)
    local own, dependencies = List(), List()
    for _, file in ipairs(List(dir.getallfiles(scratch, "*@")):sort()) do
      own:extend { file:sub(#scratch + 1):match "^(.*)/@(.*)/@$" }
      dependencies:extend(utils.split(assert(utils.readfile(file)), ":", true))
    end
    -- Surefire fetches the JUnit launcher that suits the project's engine, and adds it in the same way.
    local launchers = dependencies:map(function(jar) return (jar:gsub("platform%-engine", "platform-launcher")) end)
    return own:extend(dependencies):extend(launchers)
  end,
}

local GRADLE_SCRIPT = [[
allprojects { project ->
  project.plugins.withId('java') {
    def entries = project.files { project.sourceSets.test.runtimeClasspath }
    def list = new File(System.getProperty('moonjar.scratch'), project.path + '.list')
    project.task('moonjarClasspath') {
      dependsOn { project.sourceSets.test.runtimeClasspath }
      doLast { list.setText(entries.asPath, 'UTF-8') }
    }
  }
}]]

---@type moonjar.BuildTool
local gradle = {
  name = "Gradle", files = { "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts" },
  program = "gradle", wrapper = "gradlew", output = "build",

  arguments = function(_, _, scratch)
    local script = scratch .. "/init.gradle"
    assert(core.write_file(script, GRADLE_SCRIPT))
    return { "--quiet", "--init-script", script, "-Dmoonjar.scratch=" .. scratch, "moonjarClasspath" }
  end,

  read = function(scratch)
    local entries = List()
    for _, file in ipairs(List(dir.getfiles(scratch, "*.list")):sort()) do
      entries:extend(utils.split(assert(utils.readfile(file)), ":", true))
    end
    return entries
  end,
}

return { maven, gradle }
