-- Input past each limit in docs/limits.md is refused, under a cap on time and memory.
local moonjar = require "moonjar"
local paths = require "spec.support.paths"
local Sandbox = require "spec.support.sandbox"
local text = require "spec.support.text"
local utils = require "pl.utils"

-- A VM reserves more addresses than `ulimit` could allow, so memory is measured instead.
local CAPPED = 'ulimit -t 20; exec time -q -f %M -o peak "$@"'
local MOST_MEGABYTES = 600

describe("past a limit,", function()
  local sandbox, classes

  setup(function()
    classes = moonjar.compile {
      "robustness/Extremes.java", [[
      public class Greedy extends ClassLoader {
        public static void main(String[] args) {
          byte[] bytes = new byte[65 << 20];
          if (args.length > 0) new Greedy().defineClass("Large", bytes, 0, bytes.length);
          while (true) System.out.write(bytes, 0, 1 << 20);
        }
      }]],
    }
    sandbox = Sandbox.new()
    assert.equal(0, sandbox:run({ "sh", "-ec", [[
      mkdir META-INF; truncate -s 2G Sparse.class Sparse.java; truncate -s 65M Large.class META-INF/MANIFEST.MF
      zip -1q class.jar Large.class; zip -1qr manifest.jar META-INF
      echo '#!/bin/sh' | cat - class.jar >launchable.jar]] }, {}).code)
  end)

  teardown(function() sandbox:remove() end)

  local function refused(message, ...)
    local outcome = sandbox:run({ "sh", "-c", CAPPED, "sh", paths.moonjar }, { ... })
    text.contains(message, outcome.stderr)
    assert.equal(1, outcome.code)
    assert.is_true(tonumber(utils.readfile(sandbox:path "peak")) < MOST_MEGABYTES << 10)
  end

  local function script(options, rest)
    return sandbox:write("a.lua", ('require "moonjar".new { %s }%s'):format(options, rest or ""))
  end

  it("a heap is refused", function()
    refused("the limit is 19g", script 'heap = "20g"')
  end)

  it("a stack is refused", function()
    refused("Invalid thread stack size", script 'stack = "2g"')
  end)

  it("a class file is refused before it is read", function()
    refused("Sparse.class is larger than 64 MB", "run", "Sparse")
    refused("Sparse.class is larger than 64 MB", script('classpath = "."', ':run "Sparse"'))
  end)

  it("a class that the program defines is refused", function()
    refused("ClassFormatError: Large is larger than 64 MB", "run", "-cp", classes, "Greedy", "define")
  end)

  for jar, message in pairs {
    ["class.jar"] = "limit of 64 MB", ["launchable.jar"] = "limit of 64 MB", ["manifest.jar"] = "limit of 16 MB",
  } do
    it(("the entry of %s is refused before it is unpacked"):format(jar), function()
      refused(jar .. " is larger than the " .. message, "run", "-cp", jar, "Large")
      refused(jar .. " is larger than the " .. message, script(("classpath = %q"):format(jar)))
    end)
  end

  it("a source file is refused", function()
    refused("Sparse.java is larger than 16 MB", "run", "Sparse.java")
    refused("Sparse.java is larger than 16 MB", script 'java = "Sparse.java"')
  end)

  it("a hierarchy is refused", function()
    refused("is more than 5000 levels below Object", "run", "-cp", classes, "Extremes", "hierarchy", "1000000")
  end)

  it("a hierarchy that is loaded from the bottom ends with the stack", function()
    refused("StackOverflowError", "run", "-cp", classes, "Extremes", "lazily", "1000000")
    assert.equal("built\n", sandbox:moonjar { "run", "-Xss4m", "-cp", classes, "Extremes", "lazily", "1000" }.stdout)
  end)

  it("a thread is refused", function()
    refused("unable to create native thread", "run", "-cp", classes, "Extremes", "threads", "1000000")
  end)

  it("a file of input at the prompt is refused before all of it is read", function()
    local outcome = sandbox:moonjar { "debug", "-cp", classes, "Greedy", stdin = "input < Sparse.java" }
    text.contains("Sparse.java is larger than 256 MB", outcome.stderr)
  end)

  it("what Lua hands to Java is refused", function()
    refused("more than 256 MB of unread input", script("", ':input(("x"):rep(1 << 20):rep(257))'))
    refused("at most 16777216 elements", script("", ':call("java.util.Objects", "hashCode", { 1, n = 1 << 40 })'))
  end)

  it("captured output is refused", function()
    refused("wrote more than 256 MB to stdout", script(("classpath = %q"):format(classes), ':run "Greedy"'))
  end)
end)

describe("the verifier takes a method within its limit, and refuses one past it, for", function()
  local ASM = "/usr/share/java/asm-all.jar"
  for name, case in pairs {
    ["the depth of subroutines"] = { "nest", 64, 65, 1, "nested more than 64 deep" },
    ["their expansion"] = { "nest", 8, 40, 2, "too large to expand" },
    ["the size of its frames"] = { "blocks", 250, 270, 65000, "too large to verify" },
    ["the work"] = { "stores", 400, 30000, 65000, "too complex to verify" },
  } do
    it(name, function()
      local shape, within, past, width, message = table.unpack(case)
      local classes = moonjar.compile("robustness/Tangles.java", { classpath = ASM })
      local vm <close> = moonjar.new { classpath = { classes, ASM } }
      assert.equal("accepted", vm:call("Tangles", "verdict", shape, within, width))
      assert.matches(message, vm:call("Tangles", "verdict", shape, past, width))
    end)
  end
end)
