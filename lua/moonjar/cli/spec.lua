-- moonjar spec: busted, in this process.
local cli = require "moonjar.cli"
local journal = require "moonjar.journal"
local parallel = require "moonjar.cli.parallel"

local M = {}

local USAGE = [[
Usage: moonjar spec [--junit F.xml] [--report F.html] [BUSTED-OPTION...] [FILE-OR-FOLDER...]

Runs the files named *_spec.lua in spec/, or those that .busted or the arguments name.

  --junit F.xml     Also write the results as JUnit XML
  --report F.html   Also write them as a page, with the memory of each spec that fails
  --jobs N          Run N trials of a sweep or search at once
  --shard K/N       Run only the K-th of N parts of the specs

The other options are busted's:
]]

---Gathers the outcome of each spec, and each error that is outside one, whichever output the user chose.
---@param busted table
---@param cases moonjar.Case[]
local function gather(busted, cases)
  local full_name = require "busted.outputHandlers.base"().getFullName
  local function new_case(element, status, message)
    local trace = element.trace or {}
    cases[#cases + 1] = {
      kind = "case", name = full_name(element), file = trace.short_src or element.name or "", seconds = 0,
      line = trace.currentline or 0, status = status, message = message,
    }
    journal.add(cases[#cases])
    return cases[#cases]
  end
  local running ---@type moonjar.Case?
  busted.subscribe({ "test", "start" }, function(element)
    running = new_case(element, "success")
    return nil, true
  end)
  for _, status in ipairs { "failure", "error", "pending" } do
    busted.subscribe({ status }, function(element, _, message)
      message = message ~= nil and tostring(message) or nil
      if running and running.status == "success" then
        running.status, running.message = status, message
      else
        new_case(element, status, message)
      end
      return nil, true
    end)
  end
  busted.subscribe({ "test", "end" }, function(element, _, status)
    assert(running).seconds = element.duration or 0
    if status == "pending" then running.status = status end
    local is_fine = status == "success" or status == "pending"
    if journal.current and is_fine then journal.current:drop_runs_after(assert(running)) end
    running = nil
    return nil, true
  end)
end

---@param file string
---@param cases moonjar.Case[]
local function write_junit(file, cases)
  local written, problem = require "moonjar.core".write_file(file, require "moonjar.junit".format(cases))
  if not written then os.exit(cli.fail("cannot write %s", problem)) end
end

---Busted takes one output handler, so ours is added where that one is loaded.
---@param junit? string
local function add_handler(junit)
  local LOADER = "busted.modules.output_handler_loader"
  local load_handler = require(LOADER)()
  local function load_both(busted, ...)
    load_handler(busted, ...)
    local cases = {}
    gather(busted, cases)
    busted.subscribe({ "exit" }, function()
      if junit then write_junit(junit, cases) end
      return nil, true
    end)
  end
  package.loaded[LOADER] = function() return load_both end
end

---@return integer exit_code
local function help()
  local _, options = require "busted.modules.cli" { standalone = false }:parse { "--help" }
  io.stdout:write(USAGE, options:match "OPTIONS: *\n(.*)", "\n")
  return 0
end

---Busted ends the process itself if a spec fails.
---@param args string[]
---@return integer exit_code
function M.main(args)
  if args[1] == "--help" or args[1] == "-h" then return help() end
  local taken, refusal = parallel.take_options(args, #args)
  if not taken then return cli.fail("%s", refusal) end
  parallel.shard_specs()
  local junit ---@type string?
  local name = cli.take_option(args, "--junit", #args)
  if name then
    local problem
    junit, problem = cli.create(name, ".xml")
    if not junit then return cli.fail("--junit: %s", problem) end
  end
  if junit or journal.current then add_handler(junit) end
  _G.arg = table.move(args, 1, #args, 1, { [0] = "moonjar spec" })
  require "busted.runner" { standalone = false }
  return 0
end

return M
