local browser = require "spec.support.browser"
local path = require "pl.path"
local paths = require "spec.support.paths"
local process = require "spec.support.process"
local Sandbox = require "spec.support.sandbox"
local system = require "system"

---@type bench.Section
return {
  title = "The report of 100,000 collections and 10 million objects: its size, and the time to start Chromium on it",
  columns = { { title = "size", format = "%.2f MB" }, { title = "opens in", format = "%.2f s" } },
  cases = function() return { { name = "busy run" } } end,
  measure = function()
    local sandbox <close> = Sandbox.new()
    local page = sandbox:path "busy.html"
    process.check { paths.moonjar, "--report", page, paths.root .. "/spec/bench/report/busy.lua", timeout = 600 }
    local start = system.monotime()
    assert(browser.ask(sandbox, "busy.html", 'return all("canvas").length;') > 0)
    return { path.getsize(page) / (1 << 20), system.monotime() - start }
  end,
}
