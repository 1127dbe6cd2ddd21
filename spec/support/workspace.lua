-- A folder under a build in which fixtures are compiled and run.
--
--   classes/        the class files of every fixture, and of spec/fixtures/support
--   NAME/inputs     all that the fixture was compiled from; while it is the same, so is everything else here
--   NAME/java.json  what java printed
--   NAME/lib/       its native library
--   NAME/cwd/       its working folder, emptied before each run
local dir = require "pl.dir"
local json = require "dkjson"
local List = require "pl.List"
local path = require "pl.path"
local paths = require "spec.support.paths"
local process = require "spec.support.process"
local utils = require "pl.utils"

---@class spec.Workspace
---@field folder string
---@field fixtures spec.Fixture[]
---@field compiled boolean
local Workspace = {}
Workspace.__index = Workspace

local SUPPORT = paths.root .. "/spec/fixtures/support"

---@param folder string from the project's root
---@param fixtures spec.Fixture[]
---@return spec.Workspace
function Workspace.new(folder, fixtures)
  return setmetatable({ folder = path.join(paths.root, folder), fixtures = fixtures, compiled = false }, Workspace)
end

---@param folder string
local function make_empty(folder)
  process.check { "rm", "-rf", folder }
  assert(dir.makepath(folder))
end

---@param files string[]
---@return string
local function contents(files)
  return List(files):map(function(file) return assert(utils.readfile(file, true)) end):concat "\0"
end

---@param fixture spec.Fixture
---@param shared string the inputs that all fixtures have
---@return string
local function inputs_of(fixture, shared)
  local parts = List { shared, contents { fixture.file, fixture.native } }
  for _, jar in ipairs(fixture.jars) do
    if not path.isfile(jar) then error(("%s needs %s, which is missing"):format(fixture.name, jar), 0) end
    parts:append(tostring(path.getmtime(jar)))
  end
  return parts:concat "\0"
end

---@param fixture spec.Fixture
---@param name string
---@return string
function Workspace:path(fixture, name)
  return path.join(self.folder, fixture.name, name)
end

---@param fixture spec.Fixture
function Workspace:compile_native(fixture)
  local library = self:path(fixture, ("lib/lib%s.so"):format(path.basename(fixture.name)))
  local include = paths.jdk() .. "/include"
  make_empty(path.dirname(library))
  process.check { "gcc", "-shared", "-fPIC", "-O1", "-g", "-Wall", "-Werror", "-I" .. include,
    "-I" .. include .. "/linux", "-o", library, fixture.native }
end

---Compiles, with one run of javac, the fixtures that have changed.
function Workspace:compile()
  if self.compiled then return end
  local sources = List(dir.getfiles(SUPPORT, "*.java")):sort()
  local shared = self.folder .. contents(sources) .. contents { paths.jdk() .. "/release" }
  local changed, jars = {}, List()
  for _, fixture in ipairs(self.fixtures) do
    local inputs = inputs_of(fixture, shared)
    if inputs ~= utils.readfile(self:path(fixture, "inputs"), true) then
      changed[fixture] = inputs
      sources:append(fixture.file)
      jars:extend(fixture.jars)
    end
  end
  if next(changed) then
    process.check(List {
      paths.jdk() .. "/bin/javac", "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-g", "-parameters", "-nowarn",
      "-XDignore.symbol.file", "-proc:none", "-encoding", "UTF-8",
      "-d", self.folder .. "/classes", "-cp", jars:append(SUPPORT):concat ":",
      "--add-exports", "java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED",
      "--add-exports", "java.base/jdk.internal.access=ALL-UNNAMED",
      "--add-exports", "java.base/jdk.internal.misc=ALL-UNNAMED",
      "--add-exports", "java.base/jdk.internal.reflect=ALL-UNNAMED",
    }:extend(sources))
  end
  for fixture, inputs in pairs(changed) do
    make_empty(self:path(fixture, ""))
    if fixture.native then self:compile_native(fixture) end
    assert(utils.writefile(self:path(fixture, "inputs"), inputs, true))
  end
  self.compiled = true
end

---The command that runs a fixture, in a working folder that has just been emptied.
---@param fixture spec.Fixture
---@param launcher string[] java, or what stands in for it, and its first options
---@return spec.Command
function Workspace:command(fixture, launcher)
  self:compile()
  local words = List(launcher):clone():extend(fixture.flags)
  if fixture.native then words:append("-Djava.library.path=" .. self:path(fixture, "lib")) end
  words:extend { "-cp", List { self.folder .. "/classes" }:extend(fixture.jars):concat ":", fixture.main }
  local command = { table.unpack(words:extend(fixture.args)) }
  command.cwd, command.stdin, command.env = self:path(fixture, "cwd"), fixture.stdin, { JAVA_HOME = paths.jdk() }
  make_empty(command.cwd)
  return command
end

---What HotSpot does with a fixture. It is run once for each version of the fixture.
---@param fixture spec.Fixture
---@return spec.Outcome
function Workspace:expected(fixture)
  self:compile()
  local file = self:path(fixture, "java.json")
  if path.isfile(file) then return json.decode(utils.readfile(file, true)) end
  local outcome = process.run(self:command(fixture, paths.oracle()))
  -- Two VMs that agree on a fixture that is broken, or says nothing, would prove nothing.
  if outcome.code ~= fixture.exit or outcome.stdout .. outcome.stderr == "" then
    error(("%s should print something and exit with %d, but java exits with %d after:\n%s%s"):format(
      fixture.name, fixture.exit, outcome.code, outcome.stdout, outcome.stderr), 0)
  end
  assert(utils.writefile(file, json.encode(outcome), true))
  return outcome
end

return Workspace
