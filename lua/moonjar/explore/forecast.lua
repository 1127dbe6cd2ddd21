-- Forecasts the least heap of a program from the collections of one run with plenty of room.
--
-- A full collection shows what is live. After the last, the minor ones show how much has survived, and the share of
-- that which is live is taken to be steady. A good forecast only saves trials; the answer does not rest on it.
local Errand = require "moonjar.vm.errand"

local MB = 1 << 20

-- The parts of a heap with the default ratios: what can be filled, the old generation, and eden.
local USABLE, OLD, EDEN = 29 / 30, 2 / 3, 4 / 15

-- The live bytes that full collections may go over, at first and for each tick. That costs about a tenth of the run.
local FIRST_ALLOWANCE, ALLOWANCE_PER_TICK = 8 * MB, 2

---@class moonjar.Forecast
---@field step integer what the answer is a multiple of
---@field need number the heap for the worst moment that was measured
---@field live number after the last full collection
---@field kept number the share of what had survived before it that was live
---@field survived number what has survived since
---@field collected integer the live bytes of all full collections
local Forecast = {}
Forecast.__index = Forecast

---A small heap at first, and a small young generation, so that collections come often. As in a tight heap, soft
---references do not last.
Forecast.FLAGS = { "-Xms" .. 8 * MB, "-Xmn" .. 2 * MB, "-XX:SoftRefLRUPolicyMSPerMB=0" }

---What is live slides into the old generation first, so a request too big for eden needs all of it to fit there.
---@param live number
---@param request integer
---@return number
local function heap_for(live, request)
  local total = live + request
  return math.min(total / OLD, math.max(total / USABLE, request / EDEN))
end

---@param event moonjar.Event the end of a full collection
function Forecast:measure(event)
  local request = event.size or 0
  self.kept = math.max(0, event.after - self.live) / math.max(1, event.before - self.live)
  self.live, self.survived = event.after + request, 0
  self.collected = self.collected + event.after
  self.need = math.max(self.need, heap_for(event.after, request))
end

---Whether a full collection now could change the forecast, and can be afforded.
---@param used integer
---@param ticks integer
---@return boolean
function Forecast:is_worth_measuring(used, ticks)
  return heap_for(used, 0) > math.max(1, math.ceil(self.need / self.step)) * self.step
    and self.collected + used <= FIRST_ALLOWANCE + ALLOWANCE_PER_TICK * ticks
end

---@param vm moonjar.Vm that has not run yet
---@param step integer
---@param may_collect boolean
---@return moonjar.Forecast
function Forecast.follow(vm, step, may_collect)
  local self = setmetatable({ step = step, need = 0, live = 0, kept = 1, survived = 0, collected = 0 }, Forecast)
  vm:listen("gc_end", function(event)
    if event.kind == "full" then return self:measure(event) end
    self.survived = math.max(0, event.after - self.live)
    if may_collect and self:is_worth_measuring(event.after, vm:open_machine():result().ticks) then
      Errand.collect(vm, "full", "none")
    end
  end)
  return self
end

---It errs on the low side, as a trial that fails is over sooner than one that completes.
---@return integer bytes
function Forecast:bytes()
  return math.ceil(math.max(self.need, heap_for(self.live + self.kept * self.survived, 0)))
end

return Forecast
