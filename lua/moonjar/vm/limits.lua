-- Collections, limits and failures on request.
local caller = require "moonjar.caller"
local core = require "moonjar.core"
local Errand = require "moonjar.vm.errand"
local fields = require "moonjar.fields"
local shortage = require "moonjar.vm.shortage"

local COLLECTIONS = { full = true, minor = true, soft = true }

-- The machine first, since the others draw on it.
local LIMITS = { "ram", "heap", "metaspace", "direct", "threads" }

---@class moonjar.Vm
local Vm = {}

---Runs one collection, and then the finalizers and cleaners that it made due. No other thread runs.
---@param kind? "full"|"minor"|"soft" the last is a full one that also clears soft references
function Vm:gc(kind)
  if kind ~= nil and not COLLECTIONS[kind] then
    caller.raise("there is no collection %s%s", caller.show(kind), fields.choices(kind, fields.names(COLLECTIONS)))
  end
  Errand.collect(self, kind or "full", "cleaners")
end

---@class moonjar.Limits
---@field heap? moonjar.Size
---@field metaspace? moonjar.Size
---@field direct? moonjar.Size
---@field ram? moonjar.Size
---@field threads? integer alive at once, the JDK's own included

---Sets new limits. Below what is in use, the next request collects and then fails. One that is raised at an `oom` event
---makes the VM try the request again, and the shortage counts only if that fails too.
---@param limits moonjar.Limits
function Vm:limit(limits)
  local size = fields.size
  local checks = { heap = size, metaspace = size, direct = size, ram = size, threads = fields.count }
  local given = fields.check("limit", limits, checks)
  self:boot()
  self.limits_set = (self.limits_set or 0) + 1
  for _, name in ipairs(LIMITS) do
    if given[name] and self:open_machine():set_limit(name, given[name]) then shortage.withdraw(self) end
  end
end

---Makes requests in an area fail, in place of any plan that it had.
---@param plan { area: moonjar.Area, after: integer?, times: integer? } by default the next one fails
function Vm:fail(plan)
  local given = fields.check("fail", plan, { area = fields.area, after = fields.count, times = fields.count })
  if not given.area then caller.raise("fail needs an area%s", fields.choices(nil, core.areas)) end
  self:boot()
  self.limits_set = (self.limits_set or 0) + 1
  self:open_machine():plan_failures(given.area, given.after or 0, given.times or 1)
end

---@type moonjar.VmPart
return { methods = Vm }
