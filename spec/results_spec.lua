local contains = require "spec.support.text".contains
local moonjar = require "moonjar"
local raises = require "spec.support.text".raises
local Sandbox = require "spec.support.sandbox"
local utils = require "pl.utils"

local sandbox
before_each(function() sandbox = Sandbox.new() end)
after_each(function() sandbox:remove() end)

local function printed(script)
  sandbox:write("in/a.lua", 'local moonjar = require "moonjar"\n' .. script)
  local outcome = sandbox:moonjar { "in/a.lua" }
  assert.same({ 0, "" }, { outcome.code, outcome.stderr })
  return outcome.stdout
end

describe("moonjar.plot", function()
  it("draws a few values as bars, to scale", function()
    assert.equal(("peak by heap\n 8m  1.0 MB  %s\n16m  4.0 MB  %s\n32m\n"):format(("█"):rep(10), ("█"):rep(40)),
      printed [[moonjar.plot { x = "heap", y = "peak", unit = "bytes",
        rows = { { heap = "8m", peak = 1 << 20 }, { heap = "16m", peak = 4 << 20 }, { heap = "32m" } } }]])
  end)

  it("draws many values against two axes, in the same room however many there are", function()
    local text = printed [[local rows = {}
      for i = 0, 10000 do rows[i + 1] = { i = i, up = i, down = 10000 - i } end
      moonjar.plot { rows = rows, x = "i", y = { "up", "down" } }]]
    assert.matches("^up, down by i\n10000  ┤○[^\n]*●\n", text)
    contains("● up   ○ down", text)
    assert.equal(17, select(2, text:gsub("\n", "")))
  end)

  for message, plot in pairs {
    ['y: no row has "b"'] = { rows = { { a = 1 } }, x = "a", y = "b" },
    ['x: row 2 has no "a"'] = { rows = { { a = 1 }, {} }, x = "a", y = "a" },
    ['a of row 1 must be a number, not "1m"'] = { rows = { { a = "1m" } }, x = "a", y = "a" },
    ["a of row 1 must be a number, not inf"] = { rows = { { a = math.huge } }, x = "a", y = "a" },
    ["unknown option colour"] = { colour = "red" },
    ["expected a list of rows"] = { x = "a", y = "a" },
  } do
    it("says " .. message, function() raises(message, function() moonjar.plot(plot) end) end)
  end
end)

describe("moonjar.csv", function()
  it("writes beside the script, and keeps text as text", function()
    printed [[moonjar.csv("a.csv", { { name = 'a,"b"\n', n = -1 }, { name = "=1+1", n = 0.5 }, { n = 3 } })]]
    assert.equal('name,n\r\n"a,""b""\n",-1\r\n\'=1+1,0.5\r\n,3\r\n', utils.readfile(sandbox:path "in/a.csv", true))
  end)

  it("names a file that it cannot write", function()
    raises("missing/a.csv: No such file", function() moonjar.csv(sandbox:path "missing/a.csv", {}) end)
  end)
end)
