-- Finding classes, and what is known of them. Lua holds a class as the handle of its java.lang.Class, which does not
-- keep it loaded.
local caller = require "moonjar.caller"
local core = require "moonjar.core"
local Errand = require "moonjar.vm.errand"
local types = require "moonjar.vm.types"

---@alias moonjar.Class string|moonjar.Handle a binary name, or the handle of a java.lang.Class

---@class moonjar.ClassFacts
---@field name string
---@field file? string
---@field letter string of a primitive type; else L
---@field access integer
---@field hidden boolean
---@field jdk boolean
---@field super? moonjar.Handle
---@field component? moonjar.Handle
---@field loader? moonjar.Handle
---@field interfaces moonjar.Handle[] all of them
---@field named? table<string, moonjar.Method[]> see overloads.lua
---@field functional? moonjar.Method[]|false see callbacks.lua

---@class moonjar.Vm
---@field class_facts table<moonjar.Handle, moonjar.ClassFacts>
---@field named_classes table<string, moonjar.Handle> those that are never unloaded
local Vm = {}

---What does not change about a class.
---@param class moonjar.Handle
---@return moonjar.ClassFacts
function Vm:facts(class)
  local facts = self.class_facts[class] or self:open_machine():class_facts(class)
  self.class_facts[class] = facts
  return facts
end

---The class of an object.
---@param object moonjar.Handle
---@return moonjar.Handle
function Vm:class_of(object)
  return self:open_machine():class_of(object)
end

---@param machine moonjar.Machine
---@return moonjar.Handle? loader nil until boot has made it
local function system_loader(machine)
  local class = machine:known_class "java.lang.ClassLoader"
  return class and machine:get(class, "scl", true)
end

---@param vm moonjar.Vm
---@param name string
---@param loader? moonjar.Handle
---@return moonjar.Handle
local function load(vm, name, loader)
  local errand <close> = Errand.open(vm, "all")
  local loaded, class = pcall(errand.run, errand, Errand.loading(name, loader))
  if loaded then return class end
  local is_absent = type(class) == "table" and class.class == "java.lang.NoClassDefFoundError"
    and class.message == name:gsub("%.", "/")
  if not is_absent then error(class, 0) end
  return caller.raise("there is no class %s%s", name, vm:suggest_class(name))
end

---@param vm moonjar.Vm
---@param name string
---@return moonjar.Handle? class that is loaded already, and that the name can only mean
local function find_loaded(vm, name)
  local machine = vm:open_machine()
  local loader = system_loader(machine)
  local class = machine:known_class(name, loader)
  local all = class and { class } or machine:classes(name)
  for _, each in ipairs(all) do
    if each == class or vm:facts(each).jdk then
      vm.named_classes[name] = each
      return each
    end
  end
  if #all > 1 then caller.raise("%d loaders have a class %s: choose one with vm:class(name, loader)", #all, name) end
  return all[1]
end

---Finds a class, and loads it if need be, which changes the run.
---@param name moonjar.Class
---@param loader? moonjar.Handle by default the class path's, or the only one that has such a class
---@return moonjar.Handle
function Vm:class(name, loader)
  local machine = self:open_machine()
  if core.is_handle(name) then
    machine:class_state(name)
    return name --[[@as moonjar.Handle]]
  end
  if not loader and self.named_classes[name] then return self.named_classes[name] end
  if type(name) ~= "string" or not name:find "^[^\0]+$" then
    caller.raise("expected a class or its name, not %s", caller.show(name))
  end
  name = types.binary_name(name --[[@as string]])
  if not self.event then self:boot() end
  if loader == nil then return find_loaded(self, name) or load(self, name, system_loader(machine)) end
  if not machine:fits(machine:class_of(loader), self:class "java.lang.ClassLoader") then
    caller.raise("expected a class loader, not %s", tostring(loader))
  end
  return machine:known_class(name, loader) or load(self, name, loader)
end

---How far a class has got. Asking does not link or initialise it.
---@param class moonjar.Class
---@return "loaded"|"linked"|"initialising"|"initialised"|"erroneous"
function Vm:state(class)
  return self:open_machine():class_state(self:class(class))
end

---The class loaders that are alive and have been used, oldest first. The boot loader has no object.
---@return moonjar.Handle[]
function Vm:loaders()
  self:boot()
  return self:open_machine():loaders()
end

---A class's constant pool.
---@param class moonjar.Class
---@return { index: integer, kind: string, value: string|number, resolved: boolean }[]
function Vm:constants(class)
  return self:open_machine():constants(self:class(class))
end

---Empties the caches of what is known about classes.
function Vm:forget_classes()
  self.class_facts, self.named_classes = setmetatable({}, { __mode = "k" }), {}
end

---@type moonjar.VmPart
local part = { methods = Vm }

function part.attach(vm)
  vm:forget_classes()
end

return part
