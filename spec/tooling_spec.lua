local dir = require "pl.dir"
local fixture = require "spec.support.fixture"
local path = require "pl.path"
local paths = require "spec.support.paths"
local process = require "spec.support.process"
local utils = require "pl.utils"

describe("the project's tools:", function()
  local folder

  local function write(name, text)
    local file = path.join(folder, name)
    assert(dir.makepath(path.dirname(file)))
    assert(utils.writefile(file, text))
    return file
  end

  before_each(function() folder = process.check { "mktemp", "-d" }.stdout:match "[^\n]+" end)
  after_each(function() dir.rmtree(folder) end)

  for _, case in ipairs {
    { "heap", '"core/vm.h"' }, { "heap", '"space.h"' }, { "base", "<sys/mman.h>" }, { "cli", '"lua/binding.h"' },
    { "lua", "<moonjar/moonjar.h>" }, { "core", '"heap/heap.h"', refused = "heap" },
    { "lua", "<base/text.h>", refused = "base" }, { "lua", '"cli/main.h"', refused = "cli" },
    { "base", '"../core/vm.h"', refused = ".." },
  } do
    local layer, header = table.unpack(case)
    it(("the layer check %s %s in src/%s"):format(case.refused and "refuses" or "allows", header, layer), function()
      local file = ("src/%s/sample.c"):format(layer)
      write(file, ("\n#include %s\n"):format(header))
      local complaint = case.refused and ("%s:2: src/%s may not include %s/\n"):format(file, layer, case.refused)
      assert.same({ code = complaint and 1 or 0, stdout = "", stderr = complaint or "" },
        process.run { cwd = folder, "lua5.4", paths.root .. "/tools/check_layers.lua", file })
    end)
  end

  it("a misspelt header in a fixture is an error", function()
    local file = write("topic/Sample.java", "// flag: -ea\npackage topic;\n")
    assert.has_error(function() fixture.read(file) end, file .. ": flag: no such header")
  end)

  it("a process that is killed or runs too long has a telling exit code", function()
    assert.equal(137, process.run { "sh", "-c", "kill -KILL $$" }.code)
    assert.equal(124, process.run { timeout = 0.01, "sleep", "60" }.code)
  end)
end)
