-- Fields, elements, statics and locals: what the binding leaves to Lua of reading them, and all of assigning them.
local caller = require "moonjar.caller"
local core = require "moonjar.core"
local types = require "moonjar.vm.types"

---@class moonjar.Vm
local Vm = {}

---The fields of a class and its superclasses, the topmost's first.
---@param vm moonjar.Vm
---@param class moonjar.Handle
---@param statics boolean
---@return moonjar.Member[]
local function list_fields(vm, class, statics)
  local super = vm:facts(class).super
  local listed = super and list_fields(vm, super, statics) or {}
  for _, field in ipairs(vm:open_machine():fields(class)) do
    if (field.access & types.STATIC ~= 0) == statics then listed[#listed + 1] = field end
  end
  return listed
end

---Raises the error for a field that a class lacks.
---@param class moonjar.Handle
---@param key any
---@param statics boolean
function Vm:refuse_field(class, key, statics)
  local names = {}
  for i, field in ipairs(list_fields(self, class, statics)) do names[i] = field.name end
  local is_method = require "moonjar.vm.overloads".all(self, class)[key]
  caller.raise("%s has no %sfield %s%s", self:facts(class).name, statics and "static " or "", caller.show(key),
    is_method and ": to call the method, use vm:call" or require "moonjar.fields".choices(key, names))
end

---@param vm moonjar.Vm
---@param object moonjar.Handle
---@param class moonjar.Handle
---@param statics boolean
---@return fun(): string?, any
local function each_field(vm, object, class, statics)
  local listed, i = list_fields(vm, class, statics), 0
  return function()
    i = i + 1
    local field = listed[i]
    if field then return field.name, vm:open_machine():get_declared(object, field.holder, field.name, statics) end
  end
end

---What `pairs` gives for a handle: an object's fields, or an array's elements from 0. Null is there as nil.
---@param object moonjar.Handle
---@return fun(): any, any
function Vm:each_part(object)
  local class, index = self:class_of(object), -1
  if not self:facts(class).component then return each_field(self, object, class, false) end
  return function()
    index = index + 1
    if index < #object then return index, object[index] end
  end
end

---Sets a field or an element. No thread of the program runs, even if a String has to be made.
---@param object moonjar.Handle
---@param key string|integer
---@param value any
---@param statics? boolean whether `object` is a class, and the field a static of that
function Vm:assign(object, key, value, statics)
  local machine = self:open_machine()
  local field = machine:field(object, key, statics)
  local holder = field and field.holder or machine:class_of(object)
  local name = self:facts(holder).name
  if field and field.internal then caller.raise("%s.%s cannot be set: the VM relies on it", name, key) end
  local converter <close> = require "moonjar.vm.convert".open(self, "none")
  local descriptor, place = field and field.descriptor or name:sub(2), field and name .. "." .. key or "the element"
  machine:set(object, key, statics, converter:convert(value, descriptor, holder, place))
end

-- The class of each table that vm:statics has returned.
local statics_classes = setmetatable({}, { __mode = "k" })

---A class's static fields, to read and set. If it has not been loaded and initialised it is, which changes the run.
---@param class moonjar.Class
---@return table<string, any>
function Vm:statics(class)
  class = self:class(class)
  local state, name = self:open_machine():class_state(class), self:facts(class).name
  if state == "loaded" or state == "linked" then
    local errand <close> = require "moonjar.vm.errand".open(self, "all")
    errand:run { kind = "initialise", class = class }
  end
  local statics = setmetatable({}, {
    __index = function(_, key) return self:open_machine():get(class, key, true) end,
    __newindex = function(_, key, value) self:assign(class, key, value, true) end,
    __pairs = function() return each_field(self, class, class, true) end,
    __tostring = function() return ("<statics of %s>"):format(name) end,
  })
  statics_classes[statics] = class
  return statics
end

---Reads a field, an element, a static or a local, and gives a String as its handle.
---@param holder moonjar.Handle|table|moonjar.Frame an object, what vm:statics gave, or a frame
---@param key string|integer
---@return any
function Vm:handle(holder, key)
  local machine, class = self:open_machine(), statics_classes[holder or false]
  if class or core.is_handle(holder) then return machine:get(class or holder, key, class ~= nil, true) end
  return machine:get_local(holder, key)
end

---Copies a box, an array, a collection or a map into Lua, with those in it, and runs no Java.
---@param value any anything else is returned as it is
---@return any
function Vm:value(value)
  self:open_machine()
  return require "moonjar.vm.contents".copy(self, value)
end

---What `pairs` gives for a frame's locals: each that holds a value, by name or else by slot.
---@param frame moonjar.Frame
---@return fun(): any, any
function Vm.each_local(_, frame)
  local variables, has_names, i = frame.variables, false, 0
  for _, variable in ipairs(variables) do has_names = has_names or variable.name ~= nil end
  return function()
    repeat i = i + 1 until not variables[i] or variables[i].name or not has_names
    local variable = variables[i]
    if variable then return variable.name or variable.slot, frame.locals[variable.slot] end
  end
end

---Without the table of variables, only the class of what a slot holds is sure to suit the code that uses it.
---@param vm moonjar.Vm
---@param frame moonjar.Frame
---@param variable moonjar.Variable
---@return string descriptor
---@return moonjar.Handle holder
local function local_type(vm, frame, variable)
  local declared = variable.descriptor
  if variable.letter ~= "L" then return variable.letter, frame.holder end
  if declared and #declared > 1 then return declared, frame.holder end
  local present = vm:handle(frame, variable.slot)
  if not present then caller.raise("slot %d holds null, and without -g its type is unknown", variable.slot) end
  local class = vm:class_of(present)
  return types.descriptor(vm:facts(class).name), class
end

---@param frame moonjar.Frame
---@param key string|integer
---@param value any
function Vm:assign_local(frame, key, value)
  local _ = frame.locals[key]
  for _, variable in ipairs(frame.variables) do
    if variable.slot == key or variable.name == key then
      if variable.name == "this" then caller.raise "this cannot be assigned" end
      local converter <close> = require "moonjar.vm.convert".open(self, "none")
      local descriptor, holder = local_type(self, frame, variable)
      local place = variable.name and "the local " .. variable.name or "slot " .. key
      return self:open_machine():set_local(frame, variable.slot, converter:convert(value, descriptor, holder, place))
    end
  end
  caller.raise("the local %s has no value at line %d, so it cannot be assigned there", key, frame.line)
end

---@type moonjar.VmPart
return { methods = Vm }
