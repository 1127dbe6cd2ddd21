-- Samples a vm's memory as it runs, in room that does not grow with the run.
local M = {}

-- Memory changes at these events. Each kind is thinned by itself, so that a flood of one does not hide another.
local EVENTS = { "class_load", "class_unload", "native_alloc", "native_free", "thread_start", "thread_end" }
local MOST_KEPT = 256

local SPACES = { "heap", "metaspace", "direct", "native", "stacks", "ram" }
local BY_COMMITTED = { metaspace = true, stacks = true } -- that is what runs short
local GENERATIONS = { "eden", "from", "to", "old" }

---Some of a series of any length. It keeps those that are far enough from the one before, in number or in time, so
---that neither a burst nor a slow stretch is lost.
---@class moonjar.Thinned
---@field kept { number: integer, ticks: integer, item: table }[]
---@field seen integer
---@field stride integer
---@field gap integer ticks
local Thinned = {}
Thinned.__index = Thinned

---@return moonjar.Thinned
local function thinned()
  return setmetatable({ kept = {}, seen = 0, stride = 0, gap = 0 }, Thinned)
end

---@param number integer
---@param ticks integer
---@return boolean
function Thinned:is_far(number, ticks)
  local last = self.kept[#self.kept]
  return not last or number - last.number >= self.stride or ticks - last.ticks >= self.gap
end

---Counts one more, and keeps what `make` returns if it is wanted.
---@param ticks integer
---@param make fun(): table
---@return table? item
function Thinned:offer(ticks, make)
  self.seen = self.seen + 1
  if not self:is_far(self.seen, ticks) then return nil end
  local all, item = self.kept, make()
  all[#all + 1] = { number = self.seen, ticks = ticks, item = item }
  if #all < MOST_KEPT then return item end
  -- Each of the two rules now keeps at most a quarter.
  self.kept, self.stride, self.gap = {}, 4 * self.seen // MOST_KEPT + 1, 4 * ticks // MOST_KEPT + 1
  for _, each in ipairs(all) do
    if self:is_far(each.number, each.ticks) then table.insert(self.kept, each) end
  end
  return item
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

---@return integer
function Timeline:ticks()
  return self.vm:open_machine():result().ticks
end

---@return table moment `used` and `limit` follow SPACES, and `generations` GENERATIONS
function Timeline:sample()
  local memory = self.vm:memory()
  self.taken = self.taken + 1
  local moment = { order = self.taken, ticks = self:ticks(), used = {}, limit = {}, generations = {} }
  for i, space in ipairs(SPACES) do
    moment.used[i] = memory[space][BY_COMMITTED[space] and "committed" or "used"]
    moment.limit[i] = memory[space].max or 0
  end
  for i, space in ipairs(GENERATIONS) do moment.generations[i] = { memory[space].used, memory[space].committed } end
  return moment
end

---@param self moonjar.Timeline
local function follow_collections(self)
  local collection ---@type table?
  self.vm:listen("gc_start", function(event)
    local function begin()
      local number = self.series.minor.seen + self.series.full.seen
      return { number = number, kind = event.kind, cause = event.cause, before = self:sample() }
    end
    collection = self.series[event.kind]:offer(self:ticks(), begin) or event.kind == "full" and begin() or nil
  end)
  self.vm:listen("gc_end", function(event)
    if not collection then return end
    collection.after = self:sample()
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
  local function add(item)
    -- A vm can be closed in the middle of a collection.
    if not seen[item] and (item.used or item.after) then table.insert(item.used and moments or collections, item) end
    seen[item] = true
  end
  for _, item in ipairs(self.marked) do add(item) end
  for _, series in pairs(self.series) do
    for _, each in ipairs(series.kept) do add(each.item) end
  end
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
  local function sample() return self:sample() end
  for _, kind in ipairs(EVENTS) do
    local series = thinned()
    self.series[kind] = series
    vm:listen(kind, function() series:offer(self:ticks(), sample) end)
  end
  vm:listen("booted", function() self:mark() end)
  vm:listen("main", function() self.start = self:mark().ticks end)
  follow_collections(self)
  return self
end

return M
