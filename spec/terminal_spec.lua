local contains = require "spec.support.text".contains
local Sandbox = require "spec.support.sandbox"

local function run(script, stdin)
  local sandbox <close> = Sandbox.new { ["a.lua"] = 'local terminal = require "moonjar.terminal"\n' .. script }
  return sandbox:moonjar { "a.lua", stdin = stdin, env = { INPUTRC = "/dev/null" }, timeout = 30 }
end

describe("the line editor", function()
  it("completes the word at the cursor, and passes over a completer that fails", function()
    local outcome = run([[
      local function complete(word, before) return { word .. "mory[" .. before .. "]" } end
      io.stderr:write(terminal.read("> ", complete), "|", terminal.read("> ", error), "|", tostring(terminal.read "> "))
    ]], "print vm:me\t\nas\t is\n")
    contains("print vm:memory[print ]|as is|nil", (outcome.stderr:gsub("\a", "")))
  end)

  it("recalls a line from a saved history", function()
    assert.equal("earlier", run([[
      assert(require "pl.utils".writefile("history", "earlier\n"))
      assert(terminal.load_history "history")
      terminal.add_history("later", "history")
      assert(require "pl.utils".readfile "history" == "earlier\nlater\n")
      io.stderr:write(terminal.read "> ")
    ]], "\16\16\n").stderr)
  end)
end)

describe("a trapped Ctrl-C", function()
  it("stops a Lua loop with an error", function()
    assert.equal("false\tinterrupted\n", run([[
      terminal.trap_interrupts(true)
      print(pcall(function()
        io.popen "kill -INT $PPID"
        while true do end
      end))
    ]]).stdout)
  end)

  it("stops a loop inside a coroutine, and lets the next one run", function()
    assert.equal("false\tinterrupted\nfalse\tinterrupted\n7\n", run([[
      terminal.trap_interrupts(true)
      local function spin()
        io.popen "sleep 0.1; kill -INT $PPID"
        while true do end
      end
      print(coroutine.resume(coroutine.create(spin)))
      print(pcall(coroutine.wrap(spin)))
      print(coroutine.wrap(function(n) for _ = 1, 1e5 do end coroutine.yield(n) end)(7))
    ]]).stdout)
  end)

  it("stops a Java loop without ending the run", function()
    local outcome = run([[
      local vm <close> = require "moonjar".new {
        java = "class Spin { public static void main(String[] args) { System.out.print(1); while (true) {} } }",
        stdout = function() sender = io.popen "sleep 0.2; kill -INT $PPID" end,
      }
      terminal.trap_interrupts(true)
      vm:launch "Spin"
      print(vm:resume().reason, vm:result().outcome)
    ]])
    assert.equal("interrupt\tnil\n", outcome.stdout)
  end)
end)
