-- Samples a vm's memory as it runs, in room that does not grow with the run.
local M = {}

-- Memory changes at these events. Each kind is thinned by itself, so that a flood of one does not hide another.
local EVENTS = { "class_load", "class_unload", "native_alloc", "native_free", "thread_start", "thread_end" }
local MOST_KEPT = 256

local SPACES = { "heap", "metaspace", "direct", "native", "stacks", "ram" }
local BY_COMMITTED = { metaspace = true, stacks = true } -- that is what runs short
local GENERATIONS = { "eden", "from", "to", "old" }

---Every `stride`th of a series of any length.
---@class moonjar.Thinned
---@field kept table[]
---@field seen integer
---@field stride integer
local Thinned = {}
Thinned.__index = Thinned

---@return moonjar.Thinned
local function thinned()
  return setmetatable({ kept = {}, seen = 0, stride = 1 }, Thinned)
end

---Counts one more.
---@return boolean wanted
function Thinned:count()
  self.seen = self.seen + 1
  return (self.seen - 1) % self.stride == 0
end

---@param item table
function Thinned:keep(item)
  local kept = self.kept
  kept[#kept + 1] = item
  if #kept < MOST_KEPT then return end
  for i = 1, MOST_KEPT do kept[i] = kept[2 * i - 1] end
  self.stride = 2 * self.stride
end

---@class moonjar.Timeline
---@field vm moonjar.Vm
---@field series table<string, moonjar.Thinned> by the kind of event or of collection
---@field marked table[] moments and collections that are never thinned out
---@field taken integer samples so far, which orders those of one tick
---@field start? integer the tick at which main was called
---@field latest_full? table
local Timeline = {}
Timeline.__index = Timeline

---@return table moment `used` and `limit` follow SPACES, and `generations` GENERATIONS
function Timeline:sample()
  local machine = self.vm:open_machine()
  local memory = machine:memory()
  self.taken = self.taken + 1
  local moment = { order = self.taken, ticks = machine:result().ticks, used = {}, limit = {}, generations = {} }
  for i, space in ipairs(SPACES) do
    moment.used[i] = memory[space][BY_COMMITTED[space] and "committed" or "used"]
    moment.limit[i] = memory[space].max or 0
  end
  for i, space in ipairs(GENERATIONS) do moment.generations[i] = { memory[space].used, memory[space].committed } end
  return moment
end

---@param self moonjar.Timeline
local function follow_collections(self)
  local before, wanted
  self.vm:listen("gc_start", function(event)
    wanted = self.series[event.kind]:count()
    before = (wanted or event.kind == "full") and self:sample()
  end)
  self.vm:listen("gc_end", function(event)
    if not before then return end
    local collection = {
      number = self.series.minor.seen + self.series.full.seen, kind = event.kind, cause = event.cause,
      promoted = event.promoted, before = before, after = self:sample(),
    }
    if wanted then self.series[event.kind]:keep(collection) end
    if event.kind == "full" then self.latest_full = collection end
  end)
end

---Keeps this moment, and the full collection that came last.
---@return table moment
function Timeline:mark()
  local moment = self:sample()
  table.insert(self.marked, moment)
  self.marked[#self.marked + 1] = self.latest_full
  return moment
end

---@return table timeline as the page reads it
function Timeline:finish()
  self:mark()
  local moments, collections, seen = {}, {}, {}
  local function add(list)
    for _, item in ipairs(list) do
      if not seen[item] then table.insert(item.cause and collections or moments, item) end
      seen[item] = true
    end
  end
  add(self.marked)
  for _, series in pairs(self.series) do add(series.kept) end
  table.sort(collections, function(a, b) return a.number < b.number end)
  table.sort(moments, function(a, b) return a.order < b.order end)
  for _, moment in ipairs(moments) do moment.generations = nil end
  return {
    spaces = SPACES, generations = GENERATIONS, moments = moments, collections = collections,
    minor = self.series.minor.seen, full = self.series.full.seen, start = self.start or 0,
    peaks = self.vm:open_machine():result().peak,
  }
end

---@param vm moonjar.Vm
---@return moonjar.Timeline
function M.follow(vm)
  local self = setmetatable({ vm = vm, series = { minor = thinned(), full = thinned() }, marked = {}, taken = 0 },
    Timeline)
  for _, kind in ipairs(EVENTS) do
    local series = thinned()
    self.series[kind] = series
    vm:listen(kind, function()
      if series:count() then series:keep(self:sample()) end
    end)
  end
  vm:listen("booted", function() self:mark() end)
  vm:listen("main", function() self.start = self:mark().ticks end)
  follow_collections(self)
  return self
end

return M
