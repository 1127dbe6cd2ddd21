-- Tells a leak from warm-up and from a cache that is still filling.
--
-- The operation is repeated in rounds, each as long as all before it. Whatever is bounded stops growing in some round,
-- and that ends the test. A leak grows in every round, even if it is only an array that doubles.
local caller = require "moonjar.caller"
local fields = require "moonjar.fields"
local findings = require "moonjar.verdict.findings"
local holders = require "moonjar.memory.holders"
local shares = require "moonjar.memory.shares"
local snapshots = require "moonjar.memory.snapshot"
local words = require "moonjar.words"

local M = {}

local WARMUP = 200

-- Growth is called a leak when it has outlasted one of these.
local MOST_CALLS, MOST_TICKS, MOST_BYTES, MOST_THREADS = 50000, 100000000, 256 << 20, 256

-- Garbage is collected this often, or what waits for a collection would pass for growth.
local CALLS_PER_COLLECTION = 250

---@class moonjar.LeakOptions
---@field area? "heap"|"metaspace"|"direct"|"native"|"mapped"|"threads" by default, all
---@field warmup? integer calls before anything is counted; by default 200
---@field times? integer the most calls after that; by default 50,000, or fewer if they are slow or leak much
---@field gauge? fun(): number reads a count of the program's own, such as a pool's, which must not grow either

---@type table<string, moonjar.Check>
local CHECKS = {
  area = function(value)
    if require "pl.tablex".find(snapshots.AREAS, value) then return value end
    return fields.expected("one of " .. table.concat(snapshots.AREAS, ", "), value)
  end,
  warmup = fields.count,
  times = fields.positive,
  gauge = fields.of_type "function",
}

---What is live between two rounds.
---@class moonjar.Level
---@field totals table<string, number> by area, with "gauge"
---@field groups moonjar.Group[]
---@field blocks moonjar.BlockShare[]
---@field classes moonjar.ClassShare[]
---@field threads moonjar.ThreadShare[]
---@field latest_id integer

---@class moonjar.LeakTest
---@field vm moonjar.Vm
---@field fn function
---@field options moonjar.LeakOptions
---@field calls integer so far
---@field peaks table<string, number> the highest level so far
local Test = {}
Test.__index = Test

function Test:call()
  self.calls = self.calls + 1
  self.vm:scope(function() self.fn() end)
end

---Whether there is no room to let it grow further: half of what was free is taken.
---@return boolean
function Test:is_crowded()
  local now, threads = self.vm:memory(), #self.vm:open_machine():threads()
  self.first = self.first or { memory = now, threads = threads }
  for _, space in ipairs { "heap", "metaspace", "direct", "native" } do
    local before = self.first.memory[space]
    local room = math.min(before.max and (before.max - before.used) // 2 or MOST_BYTES, MOST_BYTES)
    if now[space].used - before.used > room then return true end
  end
  return threads - self.first.threads > MOST_THREADS
end

---Makes up to `count` calls. It stops early if memory is about to run out.
---@param count integer
---@return integer made
---@return boolean is_crowded
function Test:run(count)
  for made = 1, count do
    self:call()
    if made % CALLS_PER_COLLECTION == 0 then self.vm:gc "minor" end
    if (made < CALLS_PER_COLLECTION or made % 16 == 0) and made < count and self:is_crowded() then
      self.vm:settle()
      self.vm:gc "soft"
      if self:is_crowded() then return made, true end
    end
  end
  return count, false
end

---Makes a round's last call, and takes the level. Weak tables drop their stale entries only when they are used, so
---that call comes between two collections.
---@return moonjar.Level
function Test:finish_round()
  local vm, machine = self.vm, self.vm:open_machine()
  vm:settle()
  vm:gc "soft"
  self:call()
  vm:settle()
  local gauge = self.options.gauge and vm:scope(self.options.gauge)
  if self.options.gauge and type(gauge) ~= "number" then
    caller.raise("no_leak: gauge must return a number, not %s", caller.show(gauge))
  end
  vm:gc "soft"
  local census <close> = machine:census()
  local totals = snapshots.totals(census, { live = true, lost = true })
  totals.gauge = gauge
  return {
    totals = totals, groups = census:groups(0), blocks = census:blocks(true), threads = census:threads(),
    classes = require "moonjar.verdict.metaspace".classes(census), latest_id = machine:latest_id(),
  }
end

---@param level moonjar.Level
---@param calls integer in the round that led to it
---@return string[] areas that have risen above all earlier levels
function Test:grown(level, calls)
  local grown = {}
  for _, area in ipairs { "gauge", table.unpack(snapshots.AREAS) } do
    local amount, peak = level.totals[area], self.peaks[area]
    -- Less is a counter whose digits grow, and the like. The smallest object in a hundred calls is more.
    local tolerance = (area == "gauge" or area == "threads") and 0 or 8 + calls // 16
    local counts = area == "gauge" or (self.options.area or area) == area
    if counts and peak and amount > peak + tolerance then grown[#grown + 1] = area end
    self.peaks[area] = amount and math.max(amount, peak or amount)
  end
  return grown
end

---Leaves of `now` the kinds of which there is more than there was.
---@param now table[]
---@param before table[]
---@return table[]
local function risen(now, before)
  local function line_of(share) return shares.line_of(share.site) or "" end
  local earlier, kept = {}, {}
  for _, sum in ipairs(shares.merge(before, line_of)) do earlier[sum.key] = sum.bytes end
  for _, sum in ipairs(shares.merge(now, line_of)) do
    if sum.bytes > (earlier[sum.key] or 0) then table.move(sum.members, 1, #sum.members, #kept + 1, kept) end
  end
  return kept
end

---@param view moonjar.Evidence
---@param area string
---@param before moonjar.Level
---@return moonjar.Finding[]
local function examine(view, area, before)
  local census, found = view.census, {}
  if area == "heap" then
    for i, suspect in ipairs(snapshots.suspects(before.groups, census:groups(0))) do
      found[i] = require "moonjar.verdict.heap".finding(census, suspect.holder, before.latest_id)
      found[i].classes = shares.by_class(census:sites(suspect.holder.id, before.latest_id))
      found[i].paths, found[i].detail = { holders.path_of(census, suspect) }, "new in those calls"
    end
    return found
  elseif area == "threads" then
    return require "moonjar.verdict.threads".findings(risen(census:threads(), before.threads), 1)
  elseif area == "metaspace" then
    local metaspace = require "moonjar.verdict.metaspace"
    return metaspace.findings(view, risen(metaspace.classes(census), before.classes), function() return 1 end)
  end
  local native = require "moonjar.verdict.native"
  return native.findings(view, risen(native.blocks(view, area), before.blocks), 1)
end

---@param area string
---@param growth number
---@param calls integer
---@return string
local function rate(area, growth, calls)
  if area == "gauge" or area == "threads" then
    local name = area == "gauge" and "the gauge" or "the threads"
    return ("%s grew by %.10g, or %.4g a call"):format(name, growth, growth / calls)
  end
  local each = growth / calls
  return ("%s grew by %s, or %s a call"):format(require "moonjar.outcome".AREAS[area] or "mapped files",
    words.bytes(growth --[[@as integer]]), each < 1024 and ("%.4g B"):format(each) or words.bytes(math.floor(each)))
end

---@param grown string[]
---@param before moonjar.Level
---@param after moonjar.Level
---@param calls integer
---@return string
function Test:diagnose(grown, before, after, calls)
  local machine = self.vm:open_machine()
  local census <close> = machine:census()
  local view, detail = { machine = machine, census = census, memory = self.vm:memory() }, findings.DETAILS[3]
  local lines = { ("memory was still growing in the last %s of %s:"):format(words.number(calls),
    words.count(self.calls, "call")) }
  -- The heap comes last, since whatever else leaks takes a little heap with it.
  table.sort(grown, function(a, b) return a ~= b and (b == "heap" or a ~= "heap" and a < b) end)
  for _, area in ipairs(grown) do
    lines[#lines + 1] = rate(area, after.totals[area] - before.totals[area], calls)
    local found = area ~= "gauge" and examine(view, area, before) or {}
    for i = 1, math.min(#found, detail.findings) do findings.finding(lines, found[i], detail) end
  end
  return words.join(lines)
end

---Repeats `fn` until nothing grows, or it is clear that something will not stop.
---@param vm moonjar.Vm
---@param fn function
---@param options? moonjar.LeakOptions
---@return boolean leaks
---@return string description of the leak, or of the test that found none
function M.test(vm, fn, options)
  options = fields.check("no_leak", options == nil and {} or options, CHECKS)
  vm:boot()
  local machine = vm:open_machine()
  local test = setmetatable({ vm = vm, fn = fn, options = options, calls = 0, peaks = {} }, Test)
  local progress <close> = require "moonjar.progress".start()
  local _every_site <close> = machine:meter()
  vm:gc "soft"
  test:is_crowded()
  test:run((options.warmup or WARMUP) - 1)
  local level, start = test:finish_round(), machine:result().ticks
  local last = test.calls + (options.times or MOST_CALLS)
  test:grown(level, 0)
  test.first = nil
  test:is_crowded()
  while true do
    local left = last - test.calls
    local planned = math.max(test.calls, WARMUP)
    local made, is_crowded = test:run((planned * 2 > left and left or planned) - 1)
    local before = level
    level = test:finish_round()
    local grown = test:grown(level, made + 1)
    if #grown == 0 then return false, ("nothing grew in the last %s"):format(words.count(made + 1, "call")) end
    local is_slow = not options.times and machine:result().ticks - start > MOST_TICKS
    if is_crowded or is_slow or test.calls >= last then return true, test:diagnose(grown, before, level, made + 1) end
    progress:update("no_leak: still growing after %d calls", test.calls)
  end
end

return M
