-- Lua functions as instances of functional interfaces.
--
-- Each interface gets one hidden class, whose methods are native and raise an event. The function runs on Lua's own
-- stack while the Java thread waits, as any handler does.
local convert = require "moonjar.vm.convert"
local core = require "moonjar.core"
local types = require "moonjar.vm.types"

local M = {}

local FEWEST_TO_SWEEP = 64

---@class moonjar.Callbacks
---@field classes table<moonjar.Handle, moonjar.Handle> for each interface
---@field functions table<moonjar.Handle, { call: function, method: moonjar.Method }> for each instance
---@field count integer of those
---@field swept integer their count after the last sweep

---@class moonjar.Vm
---@field callbacks? moonjar.Callbacks

---The abstract methods of an interface, if they are one method in all but their erasures (JLS 9.8).
---@param vm moonjar.Vm
---@param interface moonjar.Handle
---@return moonjar.Method[]|false
local function abstract_methods(vm, interface)
  local machine, facts, seen, found = vm:open_machine(), vm:facts(interface), {}, {}
  if facts.access & types.INTERFACE == 0 then return false end
  local declarers = { facts.super, interface }
  for i = #facts.interfaces, 1, -1 do declarers[#declarers + 1] = facts.interfaces[i] end
  for _, declarer in ipairs(declarers) do
    for _, method in ipairs(machine:methods(declarer)) do
      local key = method.name .. method.descriptor
      if method.access & types.ABSTRACT ~= 0 and not seen[key] then
        method.parameters, method.result = types.split(method.descriptor)
        local first = found[1] or method
        if first.name ~= method.name or #first.parameters ~= #method.parameters then return false end
        found[#found + 1] = method
      end
      seen[key] = seen[key] or method.access & types.PUBLIC ~= 0
    end
  end
  return #found > 0 and found
end

---@param interface string its internal name
---@param methods moonjar.Method[]
---@return string bytes of a class file (JVMS 4.1)
local function class_file(interface, methods)
  local UTF8, CLASS, VERSION, FINAL_SYNTHETIC = 1, 7, 61, 0x1030
  local constants, members = {}, {}
  local function text(value)
    constants[#constants + 1] = string.pack(">Bs2", UTF8, value)
    return #constants
  end
  local function class(name)
    local index = text(name)
    constants[index + 1] = string.pack(">BI2", CLASS, index)
    return index + 1
  end
  local this, super = class(interface .. "$$Lua"), class "java/lang/Object"
  local header = string.pack(">I2I2I2I2I2", FINAL_SYNTHETIC, this, super, 1, class(interface))
  for i, method in ipairs(methods) do
    members[i] = string.pack(">I2I2I2I2", types.PUBLIC | types.NATIVE, text(method.name), text(method.descriptor), 0)
  end
  return string.pack(">I4I2I2I2", 0xCAFEBABE, 0, VERSION, #constants + 1) .. table.concat(constants) .. header
    .. string.pack(">I2I2", 0, #methods) .. table.concat(members) .. string.pack(">I2", 0)
end

---@param vm moonjar.Vm
---@param event moonjar.Event
local function call(vm, event)
  local machine, arguments = vm:open_machine(), event.arguments --[[@as table]]
  local callback = vm.callbacks.functions[event.object]
  if not callback then error("this object was not made from a Lua function", 0) end
  for i = 1, arguments.n do
    local argument = arguments[i]
    local unboxed = core.is_handle(argument) and { machine:unbox(argument) }
    if unboxed and #unboxed > 0 then arguments[i] = unboxed[1] end
  end
  local value, method = callback.call(table.unpack(arguments, 1, arguments.n)), callback.method
  local converter <close> = convert.open(vm, "all")
  if method.result == "Z" then value = not not value end
  if method.result ~= "V" then
    value = converter:convert(value, method.result, method.holder, "the result of " .. method.name)
  end
  machine:reply(event.thread_id, #method.result == 1 and method.result or "L", value)
end

---@param vm moonjar.Vm
---@return moonjar.Callbacks
local function callbacks_of(vm)
  if vm.callbacks then return vm.callbacks end
  vm.callbacks = { classes = {}, functions = {}, count = 0, swept = 0 }
  vm:listen("callback", function(event)
    local ok, problem = pcall(call, vm, event)
    if not ok then vm:open_machine():refuse(event.thread_id, tostring(problem)) end
  end)
  return vm.callbacks
end

---Forgets the functions and classes whose objects have been collected, each time that there are twice as many.
---@param machine moonjar.Machine
---@param callbacks moonjar.Callbacks
local function sweep(machine, callbacks)
  if callbacks.count < 2 * callbacks.swept + FEWEST_TO_SWEEP then return end
  callbacks.count = 0
  for _, set in ipairs { callbacks.classes, callbacks.functions } do
    for object in pairs(set) do
      if machine:position(object) then callbacks.count = callbacks.count + 1 else set[object] = nil end
    end
  end
  callbacks.swept = callbacks.count
end

---@param converter moonjar.Converter
---@param fn function
---@param interface moonjar.Handle
---@return integer? needs
---@return moonjar.Maker? make
function M.plan(converter, fn, interface)
  local vm = converter.vm
  local facts = vm:facts(interface)
  if facts.functional == nil then facts.functional = abstract_methods(vm, interface) end
  local methods = facts.functional
  if not methods then return nil end
  return convert.STRICT, function()
    local callbacks = callbacks_of(vm)
    local class = callbacks.classes[interface] or converter:prepare {
      kind = "define", class = interface, text = class_file((facts.name:gsub("%.", "/")), methods),
    }
    local object = converter:prepare { kind = "instance", class = class }
    callbacks.classes[interface], callbacks.functions[object] = class, { call = fn, method = methods[1] }
    callbacks.count = callbacks.count + 1
    sweep(converter.machine, callbacks)
    return object
  end
end

return M
