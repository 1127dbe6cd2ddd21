local moonjar = require "moonjar"
local raises = require "spec.support.text".raises
local Sandbox = require "spec.support.sandbox"
local tabulate = require "moonjar.tabulate"

describe("moonjar.bytes", function()
  for size, bytes in pairs {
    [0] = 0, [1e3] = 1000, ["512"] = 512, ["20m"] = 20 << 20, ["20 MB"] = 20 << 20, ["1.5g"] = 3 << 29,
    [" 4KiB "] = 4096, ["100 bytes"] = 100,
  } do
    it(("reads %q"):format(size), function()
      assert.equal(bytes, moonjar.bytes(size))
      assert.equal("integer", math.type(moonjar.bytes(size)))
    end)
  end

  for _, size in ipairs { "20x", "", "m", "-1m", "1e3", "0x10", "9999999999t", -1, 1 / 0, true } do
    it(("refuses %q"):format(size), function()
      raises("is not a size", function() moonjar.bytes(size) end)
    end)
  end

  it("reads what format_bytes writes", function()
    for _, text in ipairs { "0 B", "1023 B", "1.0 KB", "19.5 MB", "2.0 GB" } do
      assert.equal(text, moonjar.format_bytes(moonjar.bytes(text)))
    end
  end)
end)

describe("a table", function()
  it("puts text first and on the left, and amounts on the right", function()
    assert.equal("name  bytes\n中文      5\nab     1000\nc",
      tabulate.format { { name = "中文", bytes = 5 }, { name = "ab", bytes = 1000 }, { name = "c" } })
  end)

  it("shows the columns that are asked for, in their order", function()
    assert.equal("     b  a\n1.5 MB  x", tabulate.format({ { a = "x", b = "1.5 MB", c = 1 } }, { "b", "a" }))
  end)

  it("has no heading for lists, and keeps control characters as text", function()
    assert.equal("a\\x0a\\x1b  0.25", tabulate.format { { "a\n\27", 0.25 } })
  end)
end)

describe("moonjar.new points at the script's line and says", function()
  for message, options in pairs {
    ["unknown option haep; did you mean heap?"] = { haep = "20m" },
    ["unknown option memory; the options are budget, classpath"] = { memory = "20m" },
    ["options have names"] = { "Main" },
    ["expected a table of options"] = "Main",
    ['heap: "20x" is not a size'] = { heap = "20x" },
    ["stack: expected a size above zero"] = { stack = 0 },
    ["seed: expected a whole number, not 1.5"] = { seed = 1.5 },
    ["budget: expected a whole number of ticks above zero"] = { budget = 0 },
    ['flags: expected a list of strings, not "-ea"'] = { flags = "-ea" },
    ["flags: expected a list of strings, with text at [2]"] = { flags = { "-ea", 5 } },
    ["Invalid maximum heap size: -Xmx20x"] = { flags = { "-Xmx20x" } },
    ['flags: "Main" is not an option'] = { flags = { "Main" } },
    ["-javaagent:a.jar is not supported"] = { flags = { "-javaagent:a.jar" } },
    ["stdout: expected an open file, a function or false"] = { stdout = "out.txt" },
    ["stdin: expected text, {file = path}"] = { stdin = { "a" } },
    ["/spec/missing.txt does not exist"] = { stdin = { file = "missing.txt" } },
    ["/spec/missing.jar does not exist"] = { classpath = "missing.jar" },
    ["/spec/missing/* does not exist"] = { classpath = { "missing/*" } },
    ["/spec/missing is not a folder"] = { cwd = "missing" },
    ["env: expected text or false for A"] = { env = { A = {} } },
    ["the VM could not start: Too small maximum heap"] = { heap = "1m" },
  } do
    it(message, function()
      raises(message, function() moonjar.new(options) end)
    end)
  end

  it("which jar is damaged, with Java to compile or without", function()
    local sandbox <close> = Sandbox.new { ["bad.jar"] = "PK\3\4 and no more" }
    local message = ("the jar %s is damaged"):format(sandbox:path "bad.jar")
    raises(message, function() moonjar.new { classpath = sandbox:path "*" } end)
    raises(message, function() moonjar.new { classpath = sandbox:path "bad.jar", java = "class A extends B {}" } end)
  end)
end)
