-- The verdict: where the memory went, for every area alike. It is plain data, which outlives the VM, and
-- verdict/text.lua writes it. No rule here knows a library by name.
local M = {}

---@alias moonjar.Hold "live"|"soft"|"finalizing"|"garbage"|"lost"

---Memory that has one explanation.
---@class moonjar.Finding
---@field bytes integer
---@field count integer
---@field noun string what `count` counts: "object", "class", "thread" and so on
---@field hold? moonjar.Hold
---@field detail? string
---@field classes? moonjar.Share[] what fills it
---@field owners? moonjar.Share[] the classes of the objects that own native blocks
---@field sites moonjar.Site[] who allocated, defined or started it
---@field paths moonjar.Path[] what holds it
---@field loader? string the class of the loaders
---@field loaders? integer
---@field activities? { text: string, count: integer }[] what threads are doing

---@class moonjar.Section
---@field area "heap"|"metaspace"|"direct"|"native"|"mapped"|"threads"
---@field bytes integer in use
---@field committed? integer
---@field max? integer
---@field count? integer of threads
---@field holds table<moonjar.Hold, integer> bytes, by how they are held
---@field findings moonjar.Finding[] biggest first

---@class moonjar.Verdict
---@field area? moonjar.Area the one that ran short
---@field shortage? { area: string, message: string?, thread: string?, stack: moonjar.SiteFrame[], size: integer? }
---@field sections moonjar.Section[] the short area first, then the others by what their findings hold
---@field overflow? moonjar.Overflow
---@field ignores_gc boolean whether System.gc() does nothing
---@field error? { class: string, message: string?, stack: moonjar.SiteFrame[] } what main died of later
---@field stuck? table[] the threads of a run that ended in a deadlock; see verdict/threads.lua

---What the examiners look at.
---@class moonjar.Evidence
---@field machine moonjar.Machine
---@field census moonjar.Census
---@field memory moonjar.Memory
---@field blocks? moonjar.BlockShare[] once they have been needed

local AREAS = { "heap", "direct", "native", "mapped", "metaspace", "threads" }
local EXAMINERS = {
  heap = "heap", direct = "native", native = "native", mapped = "native", metaspace = "metaspace", threads = "threads",
}

local Verdict = { __name = "moonjar.Verdict" }

function Verdict.__tostring(verdict)
  return require "moonjar.verdict.text".write(verdict)
end

---@param vm moonjar.Vm
---@param short? string the area that ran short
---@return moonjar.Section[]
local function examine(vm, short)
  local machine = vm:open_machine()
  local census <close> = machine:census()
  local view = { machine = machine, census = census, memory = vm:memory() }
  local sections, weights = {}, {}
  for i, area in ipairs(AREAS) do
    local section = require("moonjar.verdict." .. EXAMINERS[area]).examine(view, area == short, area)
    sections[i] = section
    weights[section] = area == short and math.maxinteger
      or require "moonjar.memory.shares".total(section.findings) * #AREAS - i
  end
  table.sort(sections, function(a, b) return weights[a] > weights[b] end)
  return sections
end

---The verdict as of now.
---@param vm moonjar.Vm
---@param shortage? moonjar.Shortage if that is what is happening
---@return moonjar.Verdict
function M.reach(vm, shortage)
  local area = shortage and shortage.area
  local verdict = { area = area, ignores_gc = (vm.plan.config.options.DisableExplicitGC or 0) ~= 0 }
  verdict.shortage = shortage and {
    area = area, message = shortage.message, thread = shortage.thread, stack = shortage.stack or {},
    size = shortage.size,
  }
  if area == "stack" then
    verdict.overflow, verdict.sections = require "moonjar.verdict.stack".examine(verdict.shortage.stack), {}
  else
    verdict.sections = examine(vm, area)
  end
  return setmetatable(verdict, Verdict)
end

---Adds what became of the run.
---@param verdict moonjar.Verdict
---@param vm moonjar.Vm
---@param result moonjar.Result
function M.conclude(verdict, vm, result)
  verdict.error = result.error
  if result.outcome ~= "deadlock" or verdict.stuck then return end
  local census <close> = vm:open_machine():census()
  verdict.stuck = require "moonjar.verdict.threads".stuck(census)
end

return M
