local contains = require "spec.support.text".contains
local dir = require "pl.dir"
local java_project = require "spec.support.java_project"
local manual = require "spec.support.manual"
local path = require "pl.path"
local paths = require "spec.support.paths"
local process = require "spec.support.process"
local Sandbox = require "spec.support.sandbox"
local utils = require "pl.utils"

local pages = dir.getfiles(paths.root .. "/docs", "*.md"):extend(dir.getfiles(paths.root, "README.md")):sort()

local sandbox
before_each(function()
  sandbox = Sandbox.new()
  java_project.use_maven_offline(sandbox, ".")
end)
after_each(function() sandbox:remove() end)

local function example(page, language)
  for _, block in ipairs(manual.blocks(page)) do
    if block.language == language then return block.text end
  end
end

describe("the manual #manual", function()
  for _, page in ipairs(pages) do
    local blocks = manual.blocks(page)
    -- spec/repl_spec.lua replays the walk that is typed at the debugger's prompt.
    if #blocks > 0 and not utils.readfile(page):find("\n(moonjar) ", 1, true) then
      it("has examples that work in " .. path.basename(page), function()
        for _, block in ipairs(blocks) do manual.follow(sandbox, block) end
      end)
    end
  end

  it("links only to files that exist", function()
    for _, page in ipairs(pages) do
      for target in utils.readfile(page):gmatch "%]%(([%w_./-]+%.%w+)[#)]" do
        assert(path.exists(path.join(path.dirname(page), target)), page .. " links to " .. target)
      end
    end
  end)

  it("has the reference that the source gives; if not, run ./dev docs", function()
    assert.equal(process.check { "lua5.4", "tools/reference.lua", cwd = paths.root }.stdout,
      utils.readfile(paths.root .. "/docs/api.md"))
  end)

  local FAILING = [[it("counts", function()
    local vm <close> = require "moonjar".new { classpath = require "moonjar".project ".." }
    error("Main says " .. vm:call("Main", "answer"))
  end)]]

  local function check_step(command, results)
    sandbox:write("src/main/java/Main.java", "class Main { static int answer() { return 42; } }")
    sandbox:write("spec/a_spec.lua", FAILING)
    local outcome = manual.shell(sandbox, command)
    assert.equal(1, outcome.code)
    contains("Main says 42", utils.readfile(sandbox:path(results)) or outcome.stdout)
  end

  it("has a Maven step that runs the specs", function()
    sandbox:write("pom.xml",
      java_project.pom("app", "<build><plugins>" .. example("docs/ci.md", "xml") .. "</plugins></build>"))
    check_step("mvn --batch-mode verify", "target/surefire-reports/TEST-memory.xml")
  end)

  it("has a Gradle step that runs the specs", function()
    sandbox:write("build.gradle", "apply plugin: 'java'\n" .. example("docs/ci.md", "groovy"))
    check_step("gradle --offline --no-daemon --gradle-user-home .home check",
      "build/test-results/memory/TEST-memory.xml")
  end)
end)
