-- Questions about memory. Except for what `measure` is given to run, none of them changes the run: the live objects are
-- found by a census, and not by collecting. The modules that answer are loaded when they are first asked.
local caller = require "moonjar.caller"
local core = require "moonjar.core"
local fields = require "moonjar.fields"

local MOST_HOLDERS = 12

---@class moonjar.Result
---@field verdict? moonjar.Verdict if the run ran short or deadlocked

---@class moonjar.Vm
---@field census? moonjar.Census the latest
---@field verdict? moonjar.Verdict as of the first shortage
---@field wants_verdict boolean
---@field records_escapes? boolean
local Vm = {}

---A census is kept while the VM stands still, so that many questions share one.
---@param vm moonjar.Vm
---@return moonjar.Census
local function census_of(vm)
  local machine = vm:open_machine()
  if not vm.event then vm:boot() end
  if vm.census and vm.census:is_current() then return vm.census end
  if vm.census then vm.census:close() end
  vm.census = machine:census()
  return vm.census
end

local Histogram = { __name = "moonjar.Histogram" }

function Histogram.__tostring(rows)
  return require "moonjar.tabulate".format(rows, { "bytes", "count", "class" })
end

---The live objects by class, biggest first. Objects that are only softly held count, as they do in `jmap -histo:live`.
---@return { class: string, count: integer, bytes: integer }[] rows with names as Class.getName gives them
function Vm:histogram()
  return setmetatable(require "moonjar.memory.shares".sort(census_of(self):classes(0)), Histogram)
end

---The live objects of exactly one class. A name stands for every class that has it, and loads none.
---@param class moonjar.Class
---@return moonjar.Handle[]
function Vm:instances(class)
  if type(class) == "string" then
    class = require "moonjar.vm.types".binary_name(class)
  elseif not core.is_handle(class) then
    caller.raise("instances: expected a class or its name, not %s", caller.show(class))
  end
  return census_of(self):instances(class)
end

---@class moonjar.Holders
---@field [integer] moonjar.Path
---@field more? boolean set if there are over twelve

local Holders = { __name = "moonjar.Holders" }

function Holders.__tostring(holders)
  if #holders == 0 then return "nothing holds it: it is garbage, or has been collected" end
  local texts = require "pl.tablex".imap(tostring, holders)
  return table.concat(texts, "\n\n") .. (holders.more and "\n\n... and other holders" or "")
end

---Why an object is alive: a path from a root for each distinct holder. `tostring` prints them.
---@param object moonjar.Handle
---@return moonjar.Holders paths none for garbage
function Vm:why(object)
  fields.check_handle("why", object)
  local ref, found, more = census_of(self):ref(object), {}, false
  if ref then found, more = require "moonjar.memory.holders".of_one(self:open_machine(), ref, MOST_HOLDERS) end
  return setmetatable({ more = more or nil, table.unpack(found) }, Holders)
end

---The bytes that would go with an object: its own, and those of all that only it keeps alive.
---@param object moonjar.Handle
---@return integer bytes 0 for garbage
function Vm:retained(object)
  fields.check_handle("retained", object)
  local census = census_of(self)
  local ref = census:ref(object)
  return ref and census:group_of(ref) and census:retained(ref) or 0
end

---@class moonjar.Branch
---@field class? string nil at the top, which stands for the roots
---@field count integer
---@field bytes integer retained
---@field [integer] moonjar.Branch what those objects dominate, biggest first

---The top of the dominator tree, with the objects of one class under one branch merged.
---@param depth? integer by default 4
---@return moonjar.Branch
function Vm:dominators(depth)
  if depth ~= nil and (math.type(depth) ~= "integer" or depth < 1 or depth > 64) then
    caller.raise("dominators: expected a depth from 1 to 64, not %s", caller.show(depth))
  end
  local branches = census_of(self):dominator_tree(depth or 4)
  for i = 2, #branches do
    table.insert(branches[branches[i].parent], branches[i])
    branches[i].parent = nil
  end
  for _, branch in ipairs(branches) do require "moonjar.memory.shares".sort(branch) end
  branches[1].class = nil
  return branches[1]
end

---@class moonjar.Inspection
---@field id integer the object's for life
---@field class string
---@field size integer
---@field space "eden"|"from"|"old"
---@field age integer the minor collections that it has survived
---@field hash? integer its identity hash, once Java has asked for it
---@field locked_by? string the thread that holds its monitor
---@field layout { name: string, class: string?, type: string?, offset: integer, size: integer }[] every byte, in order
---@field site? moonjar.SiteFrame[] where it was allocated, if that was recorded

local HEADER = 12

---What the VM knows of an object.
---@param object moonjar.Handle
---@return moonjar.Inspection
function Vm:inspect(object)
  fields.check_handle("inspect", object)
  local facts = self:open_machine():inspect(object)
  table.sort(facts.layout, function(a, b) return a.offset < b.offset end)
  local layout, reached = { { name = "(header)", offset = 0, size = HEADER } }, HEADER
  local function pad(offset, name)
    if offset > reached then layout[#layout + 1] = { name = name, offset = reached, size = offset - reached } end
  end
  for _, part in ipairs(facts.layout) do
    pad(part.offset, "(padding)")
    layout[#layout + 1], reached = part, part.offset + part.size
  end
  pad(facts.size, facts.class == "java.lang.Class" and "(statics)" or "(padding)")
  facts.layout = layout
  return facts
end

---For each line that allocates, how far its objects have got and who locked them. `tostring` prints it.
---@return moonjar.Escape[] rows biggest first
function Vm:escapes()
  local machine = self:open_machine()
  if not self.records_escapes then
    caller.raise "escapes: objects must be followed from their birth; give moonjar.new the option escapes = true"
  end
  return require "moonjar.memory.escapes".report(machine)
end

---@class moonjar.Block
---@field use "direct"|"unsafe"|"library"|"mapped"
---@field address integer
---@field bytes integer
---@field site? moonjar.SiteFrame[] where it was allocated
---@field owner? moonjar.Handle the live object that it belongs to
---@field hold moonjar.Hold how its owner is held

---The ledger of memory outside the heap, biggest first: direct buffers, Unsafe's blocks, what the JDK's native
---libraries have allocated, and mapped files.
---@return moonjar.Block[]
function Vm:blocks()
  local census = census_of(self)
  local blocks = census:blocks(false)
  for _, block in ipairs(blocks) do
    block.owner = block.ref and census:handle(block.ref)
    block.ref, block.count, block.class = nil, nil, nil
  end
  return require "moonjar.memory.shares".sort(blocks)
end

---What is live now. `earlier:diff(later)` gives the growth between two.
---@return moonjar.Snapshot
function Vm:snapshot()
  return require "moonjar.memory.snapshot".take(census_of(self))
end

---@class moonjar.Measurement
---@field allocated integer bytes of heap
---@field objects integer
---@field retained integer the part of `allocated` that is still live
---@field classes integer loaded
---@field direct integer bytes allocated for direct buffers
---@field native integer bytes allocated by Unsafe and native libraries
---@field threads integer started
---@field once { allocated: integer, objects: integer } for loading, linking and initialising classes; not counted above
---@field sites moonjar.Site[] biggest first

---What Java does, on all threads, while `fn` runs. Objects that calls in it return are released afterwards.
---@param fn function
---@return moonjar.Measurement
function Vm:measure(fn)
  if type(fn) ~= "function" then caller.raise("measure: expected a function, not %s", caller.show(fn)) end
  self:boot()
  self:settle()
  local machine, shares = self:open_machine(), require "moonjar.memory.shares"
  local before = machine:latest_id()
  local meter <close> = machine:meter()
  self:scope(fn)
  self:settle()
  local measurement = meter()
  measurement.sites = shares.by_line(measurement.sites)
  local census <close> = machine:census()
  measurement.retained = shares.total(census:sites(0, before, true))
  return measurement
end

---The verdict: where the memory went, as of the first shortage or else of now. `tostring` prints it.
---@param options? { now: boolean } asks for the present even after a shortage
---@return moonjar.Verdict
function Vm:explain(options)
  if options ~= nil and (type(options) ~= "table" or next(options) and type(options.now) ~= "boolean") then
    caller.raise("explain: expected nothing or {now = true}, not %s", caller.show(options))
  end
  local verdicts = require "moonjar.verdict"
  local verdict = not (options and options.now) and self.verdict or verdicts.reach(self)
  verdicts.conclude(verdict, self, self:result())
  return verdict
end

---@type moonjar.VmPart
local part = { methods = Vm }

function part.attach(vm, options)
  vm:open_machine():record_sites(options.sites or "sampled")
  vm.records_escapes = options.escapes
  if options.escapes then vm.machine:record_escapes() end
  vm.wants_verdict = options.verdict ~= false
  if not vm.wants_verdict then return end
  -- The evidence goes as the error unwinds the stack, so the verdict cannot wait until it is asked for.
  local function judge()
    vm.verdict = vm.verdict or require "moonjar.verdict".reach(vm, vm.shortage)
  end
  vm:listen("oom", judge)
end

function part.report(vm, result)
  if not (vm.verdict or vm.wants_verdict and result.outcome == "deadlock") then return end
  result.verdict = vm.verdict or require "moonjar.verdict".reach(vm)
  require "moonjar.verdict".conclude(result.verdict, vm, result)
end

return part
