-- Forecasts the least heap of a program from the collections of one run with plenty of room.
--
-- A full collection shows what is live. Between two, the minor ones show how much has been promoted, and the share of
-- that which is live is taken to be steady. A good forecast only saves trials; the answer does not rest on it.
local MB = 1 << 20

-- The parts of a heap with the default ratios: what can be filled, the old generation, and eden.
local USABLE, OLD, EDEN = 29 / 30, 2 / 3, 4 / 15

---@class moonjar.Forecast
---@field need number the heap for the worst moment so far
---@field live number after the last full collection
---@field kept number the share of what was promoted before it that was live
local Forecast = {}
Forecast.__index = Forecast

---A small heap at first, and a small young generation, so that collections come often.
Forecast.FLAGS = { "-Xms" .. 8 * MB, "-Xmn" .. 2 * MB }

---What is live slides into the old generation first, so a request too big for eden needs all of it to fit there.
---@param live number
---@param request integer
function Forecast:note(live, request)
  local total = live + request
  self.need = math.max(self.need, math.min(total / OLD, math.max(total / USABLE, request / EDEN)))
end

---@param vm moonjar.Vm that has not run yet
---@return moonjar.Forecast
function Forecast.follow(vm)
  local self = setmetatable({ need = 0, live = 0, kept = 1 }, Forecast)
  vm:listen("gc_end", function(event)
    if event.kind ~= "full" then return end
    local request = event.size or 0
    self.kept = math.max(0, event.after - self.live) / math.max(1, event.before - self.live)
    self.live = event.after + request
    self:note(event.after, request)
  end)
  return self
end

---@param memory moonjar.Memory at the end of the run
---@return integer bytes
function Forecast:finish(memory)
  self:note(self.live + self.kept * math.max(0, memory.heap.used - memory.eden.used / 2 - self.live), 0)
  return math.ceil(self.need)
end

return Forecast
