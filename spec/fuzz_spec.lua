local fuzzing = require "spec.support.fuzzing"
local process = require "spec.support.process"

local RUNS = { class_file = 30000, typed = 3000, archives = 2000 }

describe("a short run of libFuzzer from the seeds #stress finds nothing in", function()
  for _, name in ipairs(fuzzing.TARGETS) do
    it(name, function()
      local command = fuzzing.command(name, { "-seed=1", "-runs=" .. RUNS[name], "-verbosity=0", "seeds" })
      command.timeout = 600
      local statistics = process.check(command).stderr
      assert.matches("number_of_executed_units: " .. RUNS[name], statistics)
      assert.matches("new_units_added: +%d%d", statistics)
    end)
  end
end)
