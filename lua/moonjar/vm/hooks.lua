-- Breakpoints and handlers of events. The VM applies their filters; this checks them and calls the handlers.
local caller = require "moonjar.caller"
local core = require "moonjar.core"
local fields = require "moonjar.fields"

local LARGEST_PLACE = 65535

---@class moonjar.Filter
---@field class? string a glob on the binary name of the event's class
---@field subclasses? boolean whether `class` may match a supertype instead
---@field within? string a glob on the class of the method that is running
---@field method? string a glob on its name
---@field field? string
---@field thread? string a glob on the thread's name
---@field min_size? moonjar.Size
---@field max_size? moonjar.Size
---@field object? moonjar.Handle
---@field value? moonjar.Handle the object that is written
---@field file? string of a breakpoint
---@field line? integer
---@field pc? integer

---@type moonjar.Check
local function handle(value)
  if core.is_handle(value) then return value end
  return fields.expected("a handle", value)
end

---Arrays may also be named as in source code.
---@type moonjar.Check
local function class_glob(value)
  if core.is_handle(value) then return core.vm_of(value):facts(value).name end
  if not fields.is_text(value) then return fields.text(value) end
  return require "moonjar.vm.types".binary_name(value)
end

local CHECKS = {
  class = class_glob, subclasses = fields.boolean, within = class_glob, method = fields.text, field = fields.text,
  thread = fields.text, min_size = fields.size, max_size = fields.size, object = handle, value = handle,
}

-- The filters of each event, beside `thread`, `within` and `method`.
local CLASS, SIZE = "class subclasses ", "min_size max_size "
local OBJECT = CLASS .. "object "
local EVENTS = {
  alloc = CLASS .. SIZE, move = OBJECT .. SIZE, free = "class " .. SIZE, gc_start = "", gc_end = "",
  class_load = CLASS, class_unload = "class", native_alloc = SIZE, native_free = SIZE,
  thread_start = OBJECT, thread_end = OBJECT, enter = CLASS, exit = CLASS, instruction = CLASS,
  field_read = OBJECT .. "field", field_write = OBJECT .. "field value", array_write = OBJECT .. SIZE .. "value",
  throw = OBJECT, uncaught = OBJECT, oom = SIZE,
}

---@class moonjar.Hook
---@field vm moonjar.Vm
---@field number integer
---@field event string
---@field filter moonjar.Filter
---@field handler? function
---@field place? string of a breakpoint, as it was given
---@field position? string the line of the script that set a breakpoint
---@field was_bound? boolean before the VM went back
---@field reported? boolean whether it has been said that it never bound
local Hook = {}
Hook.__index = Hook
Hook.__name = "moonjar.Hook"

---Removes the hook. Doing so again, or after the VM has closed, does nothing.
function Hook:remove()
  local machine = self.vm.machine
  self.vm.hooks[self.number] = nil
  if machine then machine:remove_hook(self.number) end
end

Hook.__close = Hook.remove

---Whether a class that has the breakpoint's place has been loaded.
---@return boolean
---@return string? why it has not, with the nearest class, method or line
function Hook:bound()
  if not self.place or self.was_bound or self.vm:open_machine():is_bound(self.number) then return true end
  return false, (require "moonjar.vm.unbound".explain(self.vm, self.filter))
end

---@class moonjar.Vm
---@field hooks table<integer, moonjar.Hook>
local Vm = {}

---@param vm moonjar.Vm
---@param hook table
---@return moonjar.Hook
local function add(vm, hook)
  hook.vm, hook.number = vm, vm:open_machine():add_hook(hook.event, hook.filter)
  vm.hooks[hook.number] = setmetatable(hook, Hook)
  return hook
end

---@param handler any
local function check_handler(handler)
  local callable = type(handler) == "function" or type(handler) == "table" and (getmetatable(handler) or {}).__call
  if not callable then caller.raise("expected a function to handle the event, not %s", caller.show(handler)) end
end

---Calls `handler(e)` at each event of a kind, and stops when it returns true.
---@param event string
---@param filter? moonjar.Filter
---@param handler fun(e: moonjar.Event): any
---@return moonjar.Hook
---@overload fun(vm: moonjar.Vm, event: string, handler: fun(e: moonjar.Event): any): moonjar.Hook
function Vm:on(event, filter, handler)
  if not EVENTS[event] then
    caller.raise("there is no event %s%s", caller.show(event), fields.choices(event, fields.names(EVENTS)))
  end
  if handler == nil then filter, handler = nil, filter --[[@as function]] end
  check_handler(handler)
  local checks = {}
  for name in ("thread within method " .. EVENTS[event]):gmatch "%S+" do checks[name] = CHECKS[name] end
  local checked = fields.check("a filter of " .. event, filter or {}, checks)
  return add(self, { event = event, filter = checked, handler = handler })
end

---@param place any
---@return moonjar.Filter?
local function parse_place(place)
  if not fields.is_text(place) or place:find "[%s()]" then return nil end
  local where, digits = place:match "^([^:]+):(%d+)$"
  if where then
    local line = math.tointeger(tonumber(digits))
    local key = where:find "%.java$" and "file" or "class"
    return line and line >= 1 and line <= LARGEST_PLACE and { [key] = where, line = line } or nil
  end
  local class, method, at, pc = place:match "^([^:@]+)%.([^.:@]+)(@?)(%d*)$"
  if not class or method == "java" or (at == "") ~= (pc == "") then return nil end
  if (tonumber(pc) or 0) > LARGEST_PLACE then return nil end
  return { class = class, method = method, pc = tonumber(pc) }
end

---Sets a breakpoint. Its class need not be loaded yet.
---@param place string "Fill:5", "Fill.java:5", "Fill.main" or "Fill.main@8"
---@param condition? fun(frame: moonjar.Frame): any it stops only when this returns true
---@return moonjar.Hook
function Vm:break_at(place, condition)
  local filter = parse_place(place)
  if not filter then
    caller.raise('%s is not a place: expected "Class:5", "File.java:5", "Class.method" or "Class.method@8"',
      caller.show(place))
  end
  if condition ~= nil then check_handler(condition) end
  return add(self, {
    event = "breakpoint", filter = filter, handler = condition, place = place, position = caller.position(),
  })
end

---@param number integer
---@param event moonjar.Event
---@return moonjar.Stop?
function Vm:run_hook(number, event)
  local hook = self.hooks[number]
  if not hook or not self.machine then return nil end
  local handler = hook.handler
  if handler and not hook.place then return handler(event) and { reason = "event", hook = hook } or nil end
  if not handler or handler(event.frame) then return { reason = "breakpoint", hook = hook } end
end

---@param vm moonjar.Vm
---@return { hook: moonjar.Hook, message: string }[] oldest first
local function find_unbound(vm)
  local found = {}
  for _, hook in pairs(vm.hooks) do
    local bound, why = hook:bound()
    if not bound then
      found[#found + 1] = { hook = hook, message = ("the breakpoint at %s never bound: %s"):format(hook.place, why) }
    end
  end
  table.sort(found, function(a, b) return a.hook.number < b.hook.number end)
  return found
end

---Says on standard error, once for each, which breakpoints have not bound.
function Vm:warn_of_unbound()
  for _, each in ipairs(self.booted and find_unbound(self) or {}) do
    local hook = each.hook
    if not hook.reported then io.stderr:write(hook.position or "moonjar", ": ", each.message, "\n") end
    hook.reported = true
  end
end

---@type moonjar.VmPart
local part = { methods = Vm }

function part.attach(vm)
  vm.hooks = {}
  vm:listen("end", function() vm:warn_of_unbound() end)
end

function part.report(vm, result)
  for i, each in ipairs(result.outcome and find_unbound(vm) or {}) do
    result.unbound = result.unbound or {}
    result.unbound[i] = each.message
  end
end

return part
