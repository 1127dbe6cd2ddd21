local contains = require "spec.support.text".contains
local lfs = require "lfs"
local paths = require "spec.support.paths"
local Sandbox = require "spec.support.sandbox"
local utils = require "pl.utils"

local sandbox
before_each(function() sandbox = Sandbox.new() end)
after_each(function() sandbox:remove() end)

describe("the command line", function()
  it("lists the commands in its help", function()
    local outcome = sandbox:moonjar { "--help" }
    assert.equal(0, outcome.code)
    for _, usage in ipairs { "FILE.lua", "run JAVA-ARGS", "spec", "demo" } do contains(usage, outcome.stdout) end
  end)

  it("works through a link in another folder", function()
    assert(lfs.link(paths.moonjar, sandbox:path "link", true))
    assert.equal("moonjar " .. require "moonjar".version .. "\n", sandbox:run({ "./link" }, { "--version" }).stdout)
  end)

  for word, message in pairs {
    rnu = "rnu is not a command or a Lua file; did you mean run?",
    ["app.jar"] = "put run before it",
    ["missing.lua"] = "cannot open missing.lua",
  } do
    it("explains what is wrong with " .. word, function()
      local outcome = sandbox:moonjar { word }
      assert.same({ 1, "" }, { outcome.code, outcome.stdout })
      contains(message, outcome.stderr)
    end)
  end
end)

describe("moonjar FILE.lua", function()
  it("passes arguments, and finds the modules beside the script", function()
    sandbox:write("in/helper.lua", 'return "found"')
    sandbox:write("in/a.lua", 'print((require "helper"), arg[0], arg[2], ...)')
    assert.same({ code = 0, stdout = "found\tin/a.lua\t-b\ta\t-b\n", stderr = "" },
      sandbox:moonjar { "in/a.lua", "a", "-b" })
  end)

  it("runs a script saved with a byte-order mark and CRLF", function()
    sandbox:write("脚本.lua", "\u{FEFF}print(1)\r\nprint(2)\r\n")
    assert.equal("1\n2\n", sandbox:moonjar { "脚本.lua" }.stdout)
  end)

  it("exits with 1, the failed assertion and its line", function()
    sandbox:write("a.lua", 'local assert = require "moonjar.assert"\nassert.equal(1, 2)')
    local outcome = sandbox:moonjar { "a.lua" }
    assert.equal(1, outcome.code)
    assert.matches("^moonjar: a.lua:2: Expected objects to be equal", outcome.stderr)
  end)

  it("shows the script's own callers, and no others", function()
    sandbox:write("a.lua", 'local function open()\n  require "moonjar".new { heap = "20x" }\nend\nopen()')
    assert.equal('moonjar: a.lua:2: heap: "20x" is not a size: expected bytes, or text such as "20m", "20 MB" or ' ..
      '"1.5g"\n  called from a.lua:4\n', sandbox:moonjar { "a.lua" }.stderr)
  end)
end)

describe("moonjar spec", function()
  it("runs the folder spec under Lua 5.4", function()
    sandbox:write("spec/a_spec.lua", [[
      it("reads sizes", function()
        assert.equal("Lua 5.4", _VERSION)
        assert.equal(1024, require "moonjar".bytes "1k")
      end)]])
    local outcome = sandbox:moonjar { "spec" }
    assert.equal(0, outcome.code)
    contains("1 success", outcome.stdout)
  end)

  it("honours .busted and busted's options, and fails when a spec does", function()
    sandbox:write(".busted", 'return { default = { ROOT = { "checks" } } }')
    sandbox:write("checks/a_spec.lua", 'it("is wrong", function() assert.equal(1, 2) end)')
    local outcome = sandbox:moonjar { "spec", "-o", "TAP" }
    assert.equal(1, outcome.code)
    contains("not ok 1 - is wrong", outcome.stdout)
  end)
end)

describe("moonjar demo", function()
  it("lists each experiment with what it shows", function()
    assert.matches("oom/heap +A list", sandbox:moonjar { "demo" }.stdout)
  end)

  it("copies a script, but never over a file", function()
    assert.equal(0, sandbox:moonjar { "demo", "--copy", "oom/heap" }.code)
    assert.equal(utils.readfile(paths.root .. "/experiments/oom/heap.lua"), utils.readfile(sandbox:path "heap.lua"))
    sandbox:write("heap.lua", "mine")
    assert.equal(1, sandbox:moonjar { "demo", "oom/heap", "--copy" }.code)
    assert.equal("mine", utils.readfile(sandbox:path "heap.lua"))
  end)

  it("suggests a name", function()
    contains("did you mean oom/heap?", sandbox:moonjar { "demo", "oom/haep" }.stderr)
    contains("did you mean oom/metaspace?", sandbox:moonjar { "demo", "metaspace" }.stderr)
  end)
end)

describe("the module", function()
  local env = { LUA_CPATH_5_4 = paths.build .. "/?.so;;" }

  it("runs Java under a stock Lua, whichever name is required first", function()
    sandbox:write("a.lua", [[
      local assert = require "moonjar.assert"
      local vm <close> = require "moonjar".new {
        java = 'class A { public static void main(String[] a) { System.out.print(6 * 7); } }',
      }
      assert.completes(vm:run "A")
      print(vm:result().stdout)]])
    assert.same({ code = 0, stdout = "42\n", stderr = "" }, sandbox:run({ "lua5.4" }, { "a.lua", env = env }))
  end)

  it("loads again in each spec file of a stock busted", function()
    local spec = 'it("opens", function() require "moonjar.assert"; require "moonjar".new():close() end)'
    sandbox:write("spec/a_spec.lua", spec)
    sandbox:write("spec/b_spec.lua", spec)
    sandbox:write("busted.lua.txt", 'require "busted.runner" { standalone = false }')
    contains("2 successes / 0 failures / 0 errors", sandbox:run({ "lua5.4" }, { "busted.lua.txt", env = env }).stdout)
  end)
end)

describe("a JDK that cannot be used", function()
  for name, case in pairs {
    missing = { "which does not exist" },
    empty = { "which is not a JDK", "README", "" },
    newer = { "which is Java 21.0.2", "release", 'JAVA_VERSION="21.0.2"\n' },
    partial = { "which has no lib/modules", "release", 'JAVA_VERSION="17"\r\n' },
  } do
    it("gets one message when it is " .. name, function()
      if case[2] then sandbox:write("jdk/" .. case[2], case[3]) end
      sandbox:write("a.lua", 'require "moonjar".new()')
      for _, command in ipairs { { "run", "Main" }, { "a.lua" } } do
        command.env = { JAVA_HOME = sandbox:path "jdk" }
        local outcome = sandbox:moonjar(command)
        assert.equal(1, outcome.code)
        contains(("JAVA_HOME is %s, %s"):format(sandbox:path "jdk", case[1]), outcome.stderr)
        assert.matches("^[^\n]*\n$", outcome.stderr)
      end
    end)
  end
end)
