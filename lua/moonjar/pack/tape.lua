-- Runs a script while its VMs are noted in a folder, and, for a replay, makes those VMs from such notes.
--
-- The n-th plan that a script makes is the same on every run, so a replay needs no javac and none of the paths that
-- the script names. Notes are files, because branches and trials are other processes.
---@diagnostic disable: duplicate-set-field
local caller = require "moonjar.caller"
local core = require "moonjar.core"
local dir = require "pl.dir"
local jobs = require "moonjar.explore.jobs"
local json = require "dkjson"
local path = require "pl.path"
local project = require "moonjar.project"
local setup = require "moonjar.setup"
local trial = require "moonjar.explore.trial"
local utils = require "pl.utils"
local Vm = require "moonjar.vm"

local M = {}

local MOST_OUTPUT = 64 * 1024 -- of each stream is kept, to show where a replay differs

---What is compared of one VM's run.
---@class moonjar.RunNote
---@field fingerprint string
---@field ticks integer
---@field outcome? string
---@field exit_code? integer
---@field outside? string
---@field stdout string
---@field stderr string

---@class moonjar.Plan
---@field name? string in a pack
---@field stdin? string the file of standard input, in a pack

---@class moonjar.Tape
---@field root string has `files`, `plans`, `input`, `entropy` and `runs`
---@field guard moonjar.Child removes it
---@field problem? string why it lacks a note
---@field counts table<string, integer> of plans so far, for each process
---@field open table<moonjar.Vm, fun()> notes the run of each VM that has not been closed
local Tape = {}
Tape.__index = Tape

---Raises an error if writing a note has failed. It is also kept, since the script may catch it.
---@generic T
---@param result? T
---@param problem? string
---@return T
function Tape:check(result, problem)
  if result then return result end
  self.problem = self.problem or ("cannot write to the scratch folder: %s"):format(problem)
  return caller.raise("%s", self.problem)
end

---@param name string
---@param text string
function Tape:write(name, text)
  self:check(dir.makepath(path.dirname(self.root .. "/" .. name)))
  self:check(core.write_file(self.root .. "/" .. name, text))
end

---@param name string
---@return any? value nil if there is no such note
function Tape:read(name)
  local file = self.root .. "/" .. name
  local text, problem = utils.readfile(file, true)
  if not text and path.isfile(file) then error(problem, 0) end
  return text and json.decode(text, 1, nil, nil)
end

---@return string
function Tape:next_name()
  self.counts[jobs.lineage] = (self.counts[jobs.lineage] or 0) + 1
  return jobs.lineage .. self.counts[jobs.lineage]
end

---Copies a file, or a whole folder, to the same path under `files`, unless it is there already.
---@param real string
function Tape:keep(real)
  if path.isdir(real) then
    dir.makepath(self.root .. "/files" .. real)
    for name in path.dir(real) do
      if not name:find "^%." and not path.islink(real .. "/" .. name) then self:keep(real .. "/" .. name) end
    end
  elseif path.isfile(real) and not path.exists(self.root .. "/files" .. real) then
    local text = utils.readfile(real, true)
    if text then self:write("files" .. real, text) end
  end
end

---Notes how each VM's run stands when it is closed, and the entropy that it has read.
---@param folder string
function Tape:note_runs(folder)
  local open, close = Vm.open, Vm.close
  Vm.open = function(plan, options)
    local vm, problem = open(plan, options)
    if not vm or not plan.name then return vm, problem end
    local output, lineage = { stdout = "", stderr = "" }, jobs.lineage
    local entropy = "entropy/" .. plan.name
    vm:open_machine():keep_entropy(utils.readfile(self.root .. "/" .. entropy, true) or "")
    vm:listen("output", function(event)
      if #output[event.stream] < MOST_OUTPUT then output[event.stream] = output[event.stream] .. event.data end
    end)
    self.open[vm] = function()
      local result = vm:open_machine():result()
      self.open[vm] = nil
      if lineage ~= jobs.lineage then return end
      local read = vm:open_machine():kept_entropy()
      if read ~= "" then self:write(entropy, read) end
      self:write(("%s/%s.json"):format(folder, plan.name), json.encode {
        fingerprint = result.fingerprint, ticks = result.ticks, outcome = result.outcome, exit_code = result.exit_code,
        outside = result.outside ~= "real entropy" and result.outside or nil,
        stdout = output.stdout, stderr = output.stderr,
      } --[[@as string]])
    end
    return vm
  end
  Vm.close = function(vm)
    if self.open[vm] then self.open[vm]() end
    close(vm)
  end
  Vm.__close = Vm.close
end

---Standard input that comes from a file or a function is noted as it is read, each chunk after its length.
---@param name string
---@param options moonjar.Options
function Tape:note_input(name, options)
  local stdin = options.stdin
  if type(stdin) == "table" then self:keep(stdin.file) end
  if type(stdin) ~= "function" then return end
  self:write("input/" .. name, "")
  options.stdin = function()
    local chunk = stdin()
    local file <close> = self:check(io.open(self.root .. "/input/" .. name, "ab"))
    if type(chunk) == "string" then self:check(file:write(string.pack("<s4", chunk))) end
    self:check(file:flush())
    return chunk
  end
end

---Keeps each file that Lua reads in some folders.
---@param folders string[]
function Tape:keep_lua_inputs(folders)
  local seen = {}
  local function keep(name)
    local file = type(name) == "string" and path.abspath(name)
    if not file or seen[file] or file:find(self.root, 1, true) == 1 then return end
    seen[file] = true
    for _, folder in ipairs(folders) do
      if file:find(folder .. "/", 1, true) == 1 and path.isfile(file) then self:keep(file) end
    end
  end
  for library, names in pairs { [io] = { "open", "lines", "input" }, [_G] = { "loadfile", "dofile" } } do
    for _, name in ipairs(names) do
      local original = library[name]
      library[name] = function(...)
        keep(...)
        return original(...)
      end
    end
  end
  table.insert(package.searchers, 2, function(module) keep(package.searchpath(module, package.path)) end)
end

---@param folders string[] where the script's own files are
function Tape:record(folders)
  local plan, compile, find_classpath = setup.plan, setup.compile, project.classpath
  core.keep_inputs(self.root .. "/files")
  self:keep_lua_inputs(folders)
  self:note_runs "runs"
  setup.plan = function(options)
    if options.real_paths then caller.raise "a run that sees the real paths cannot be packed: remove real_paths" end
    local made = plan(options)
    made.name = self:next_name()
    made.stdin = type(options.stdin) == "table" and options.stdin.file or nil
    for _, mount in ipairs(made.config.mounts) do
      if path.isdir(mount.real) then dir.makepath(self.root .. "/files" .. mount.real) else self:keep(mount.real) end
    end
    for _, entry in ipairs(made.config.boot_classpath) do self:keep(entry) end
    if made.sources then self:keep(path.dirname(made.sources) .. "/classes") end
    if made.sources then self:keep(made.sources) end
    self:note_input(made.name, options)
    self:write(("plans/%s.json"):format(made.name), json.encode(made) --[[@as string]])
    return made
  end
  setup.compile = function(options)
    local folder = compile(options)
    self:keep(folder)
    self:write(("plans/%s.json"):format(self:next_name()), json.encode { classes = folder } --[[@as string]])
    return folder
  end
  project.classpath = function(folder)
    local classpath, problem = find_classpath(folder)
    self:write(("plans/%s.json"):format(self:next_name()), json.encode { classpath = classpath } --[[@as string]])
    return classpath, problem
  end
end

---@param name string
---@return (fun(): string?)?
function Tape:noted_input(name)
  local chunks, at = utils.readfile(self.root .. "/input/" .. name, true), 1
  return chunks and function()
    local chunk
    if at <= #chunks then chunk, at = string.unpack("<s4", chunks, at) end
    return chunk
  end
end

---@param java_home string of this machine
function Tape:play(java_home)
  local files, plan, compile = self.root .. "/files", setup.plan, setup.compile
  local function move(paths)
    for i, each in ipairs(paths) do paths[i] = files .. each end
  end
  self:note_runs "replayed"
  setup.plan = function(options)
    local name = self:next_name()
    local noted = self:read(("plans/%s.json"):format(name))
    if not noted or not noted.config then return plan(options) end
    for _, mount in ipairs(noted.config.mounts) do
      mount.real = mount.real == noted.config.java_home and java_home or files .. mount.real
    end
    move(noted.classpath)
    move(noted.config.boot_classpath)
    noted.name = name
    noted.config.java_home, noted.sources = java_home, noted.sources and files .. noted.sources
    options.stdin = noted.stdin and { file = files .. noted.stdin } or self:noted_input(name) or options.stdin
    return noted
  end
  setup.compile = function(options)
    local noted = self:read(("plans/%s.json"):format(self:next_name()))
    return noted and noted.classes and files .. noted.classes or compile(options)
  end
  project.classpath = function()
    local noted = self:read(("plans/%s.json"):format(self:next_name())) or {}
    return noted.classpath, "the pack has no class path for this project"
  end
  trial.packed_limit = function(patterns)
    local noted = self:read(("plans/%s1.json"):format(jobs.next_lineage()))
    for _, flag in ipairs(noted and noted.config and noted.config.arguments or {}) do
      if trial.is_among(flag, patterns) then return math.tointeger(tonumber(flag:match "%d+$")) end
    end
  end
end

---Runs the script and then `conclude`, even if the script ends by os.exit.
---@param file string
---@param args string[]
---@param conclude fun(exit_code: integer): integer from the script's exit code to the command's
---@return integer exit_code
function Tape:run(file, args, conclude)
  local exit, lineage = os.exit, jobs.lineage
  local function finish(exit_code)
    os.exit = exit -- luacheck: ignore 122
    for _, note in pairs(self.open) do
      local noted, problem = pcall(note)
      if not noted then self.problem = self.problem or problem end
    end
    return self.problem and require "moonjar.cli".fail("%s", self.problem) or conclude(exit_code)
  end
  function os.exit(code, close) -- luacheck: ignore 122
    if jobs.lineage ~= lineage then exit(code, close) end
    local exit_code = finish(code == false and 1 or math.tointeger(code) or 0)
    self:__close()
    exit(exit_code)
  end
  jobs.in_order = true
  return finish(require "moonjar.cli.script".run_file(file, args))
end

---The notes in a folder, by the names of their VMs.
---@param folder string
---@return table<string, moonjar.RunNote>
function Tape:runs(folder)
  local notes, at = {}, self.root .. "/" .. folder
  for _, file in ipairs(path.isdir(at) and dir.getfiles(at, "*.json") or {}) do
    notes[path.splitext(path.basename(file))] = self:read(folder .. "/" .. path.basename(file))
  end
  return notes
end

function Tape:__close()
  self.guard:close()
end

---A tape in a scratch folder, which goes when it is closed or the process ends.
---@return moonjar.Tape?
---@return string? err
function M.new()
  local root, problem = core.make_temporary_folder(core.temporary_folder() .. "/moonjar-pack-")
  if not root then return nil, "cannot make a scratch folder: " .. problem end
  return (setmetatable({ root = root, guard = core.guard_folder(root), counts = {}, open = {} }, Tape))
end

return M
