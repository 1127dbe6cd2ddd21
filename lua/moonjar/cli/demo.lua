-- moonjar demo: the catalogue of experiments.
local argparse = require "argparse"
local cli = require "moonjar.cli"
local core = require "moonjar.core"
local lfs = require "lfs"
local script = require "moonjar.cli.script"
local spelling = require "moonjar.spelling"
local tabulate = require "moonjar.tabulate"

local M = {}

---An experiment's first line says what it shows.
---@return integer exit_code
local function list()
  local rows = {}
  for i, experiment in ipairs(core.experiments()) do
    rows[i] = { experiment.name, experiment.source:match "^%-%- ([^\n]*)" }
  end
  print(tabulate.format(rows))
  print "\nRun one with: moonjar demo NAME. Add --copy to get its script."
  return 0
end

---@param name string
---@param source string
---@return integer exit_code
local function copy(name, source)
  local file = name:match "[^/]*$" .. ".lua"
  if lfs.symlinkattributes(file) then return cli.fail("%s is already here; move it away first", file) end
  local ok, problem = core.write_file(file, source)
  if not ok then return cli.fail("cannot write %s", problem) end
  print(("Wrote %s. Run it with: moonjar %s"):format(file, require "pl.utils".quote_arg(file)))
  return 0
end

---@param name string
---@return integer exit_code
local function refuse(name)
  local names = {}
  for i, experiment in ipairs(core.experiments()) do
    names[i] = experiment.name
    if experiment.name:match "[^/]*$" == name then
      return cli.fail("there is no experiment %s; did you mean %s?", name, experiment.name)
    end
  end
  return cli.fail("there is no experiment %s%s", name, spelling.hint(name, names) or "; moonjar demo lists them")
end

---@param args string[]
---@param command moonjar.Command
---@return integer exit_code
function M.main(args, command)
  local parser = argparse("moonjar demo", command.summary .. ".")
  parser:argument("name", "An experiment, such as oom/heap."):args "?"
  parser:flag("--copy", "Put its script in the current folder instead of running it.")
  local chosen = parser:parse(args)
  if not chosen.name then return chosen.copy and cli.fail "--copy needs the name of an experiment" or list() end
  for _, experiment in ipairs(core.experiments()) do
    if experiment.name == chosen.name then
      if chosen.copy then return copy(experiment.name, experiment.source) end
      local file = experiment.name .. ".lua"
      return script.run(assert(load(experiment.source, "=" .. file)), file, {})
    end
  end
  return refuse(chosen.name)
end

return M
