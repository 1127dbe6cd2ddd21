-- moonjar init: a first spec, and the editor's settings. It overwrites nothing.
local argparse = require "argparse"
local cli = require "moonjar.cli"
local core = require "moonjar.core"
local dir = require "pl.dir"
local json = require "dkjson"
local lfs = require "lfs"
local path = require "pl.path"
local project = require "moonjar.project"

local M = {}

local SPEC = [[
-- Memory specs. Run them with: moonjar spec
local moonjar = require "moonjar"
local assert = require "moonjar.assert"

-- The project's classes, tests and dependencies. It is built again whenever it has changed.
local classpath = moonjar.project ".."

describe("memory", function()
  local vm
  before_each(function() vm = moonjar.new { classpath = classpath, heap = "64m" } end)
  after_each(function() vm:close() end)

  it("stays level as requests are served", function()
    -- Put one of your classes in place of the map, and one of its methods in place of put.
    -- To repeat one of your JUnit tests instead, call vm:test("app.ServiceTest", "servesARequest").
    local service = vm:call("java.util.HashMap", "new")
    assert.no_leak(vm, function() vm:call(service, "put", "key", "value") end)
  end)
end)
]]

local SPEC_GLOBALS = { "describe", "it", "pending", "setup", "teardown", "before_each", "after_each", "finally" }

---@return string? folder of moonjar's annotated Lua, in an installation or a checkout
local function find_annotations()
  local prefix = path.dirname(path.dirname(assert(core.realpath "/proc/self/exe")))
  for _, folder in ipairs { prefix .. "/share/moonjar/lua", prefix .. "/lua" } do
    if path.isfile(folder .. "/moonjar/init.lua") then return folder end
  end
end

---@return string
local function editor_settings()
  return json.encode({
    ["runtime.version"] = "Lua 5.4", ["workspace.library"] = { find_annotations() },
    ["diagnostics.globals"] = SPEC_GLOBALS,
  }, { indent = true, keyorder = { "runtime.version", "workspace.library", "diagnostics.globals" } }) .. "\n"
end

---@param args string[]
---@param command moonjar.Command
---@return integer exit_code
function M.main(args, command)
  local parser = argparse("moonjar init", command.summary .. ". It overwrites nothing.")
  parser:argument("folder", "A Maven, Gradle or plain Java project.", ".")
  local folder = path.abspath(parser:parse(args).folder)
  local classpath, problem = project.classpath(folder)
  if not classpath then return cli.fail("%s", problem) end
  local tool = project.tool(folder)
  print(("Built a %s project. Entries on its class path: %d."):format(tool and tool.name or "plain", #classpath))

  for _, file in ipairs { { "spec/memory_spec.lua", SPEC }, { ".luarc.json", editor_settings() } } do
    local name, target = file[1], folder .. "/" .. file[1]
    if lfs.symlinkattributes(target) then
      print(("Left %s as it was."):format(name))
    else
      dir.makepath(path.dirname(target))
      local written, not_written = core.write_file(target, file[2])
      if not written then return cli.fail("cannot write %s", not_written) end
      print(("Wrote %s."):format(name))
    end
  end
  print "Next, run: moonjar spec"
  return 0
end

return M
