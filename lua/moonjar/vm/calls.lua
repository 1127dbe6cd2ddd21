-- Calling Java, and holding what it returns.
local caller = require "moonjar.caller"
local core = require "moonjar.core"
local defer = require "moonjar.defer"
local types = require "moonjar.vm.types"

---@class moonjar.Vm
---@field held? moonjar.Handle[] by the innermost scope
local Vm = {}

---@param methods moonjar.Method[]
---@param test fun(method: moonjar.Method): boolean
---@return moonjar.Method[]
local function select_methods(methods, test)
  local selected = {}
  for _, method in ipairs(methods) do
    if test(method) then selected[#selected + 1] = method end
  end
  return selected
end

---@param method moonjar.Method
---@return boolean
local function needs_no_receiver(method)
  return method.access & types.STATIC ~= 0 or method.name == "<init>"
end

---A class offers its static methods and constructors, and failing those the methods of java.lang.Class.
---@param vm moonjar.Vm
---@param target moonjar.Handle
---@param name string
---@return moonjar.Method[] methods
---@return moonjar.Handle class that offers them
local function find_methods(vm, target, name)
  local machine, overloads = vm:open_machine(), require "moonjar.vm.overloads"
  local is_class = machine:is_class(target)
  local class = is_class and target or machine:class_of(target)
  local facts, methods = vm:facts(class), overloads.named(vm, class, name)
  if name == "<init>" and not is_class then caller.raise("new needs a class, not %s", tostring(target)) end
  if name == "<init>" and facts.access & (types.ABSTRACT | types.ENUM) ~= 0 then
    caller.raise("%s is abstract, an interface, an enum or an array, so new cannot make one", facts.name)
  end
  local offered = is_class and select_methods(methods, needs_no_receiver) or methods
  if #offered == 0 and is_class and name ~= "<init>" then
    offered = overloads.named(vm, machine:class_of(target), name)
  end
  if #offered > 0 then return offered, class end
  if #methods > 0 then caller.raise("%s.%s is not static: call it on an object", facts.name, name) end
  return overloads.refuse(vm, class, name), class
end

---@param vm moonjar.Vm
---@param target moonjar.Handle
---@param method any
---@return moonjar.Method[] methods
---@return string called as a message names it
local function find_candidates(vm, target, method)
  if type(method) ~= "string" then caller.raise("expected the name of a method, not %s", caller.show(method)) end
  local name, written = method:match "^%s*([^%s(]+)%s*%((.*)%)%s*$"
  name = name or method
  local methods, class = find_methods(vm, target, name == "new" and "<init>" or name)
  local called = vm:facts(class).name .. "." .. name
  if not written then return methods, called end
  local overloads = require "moonjar.vm.overloads"
  local spelt = select_methods(methods, function(each) return overloads.is_spelt(each, written) end)
  if #spelt == 0 then caller.raise("there is no %s(%s). There are:%s", called, written, overloads.list(methods)) end
  return spelt, called
end

---@param choice moonjar.Choice
---@param target moonjar.Handle
---@return moonjar.Task
local function invocation(choice, target)
  local method = choice.method
  local letters, values = {}, {}
  if not needs_no_receiver(method) then letters[1], values[1] = "L", target end
  for i, make in ipairs(choice.makers) do
    local at = #letters + 1
    letters[at], values[at] = #method.parameters[i] == 1 and method.parameters[i] or "L", make()
  end
  return {
    kind = "invoke", class = method.holder, method = method.index, types = table.concat(letters), values = values,
  }
end

---Calls a method on a Java thread that is kept for Lua. Other threads run meanwhile, but not the one that is stopped.
---A handle that it returns keeps its object alive. A Java exception is raised as a moonjar.Error.
---@param target moonjar.Class|moonjar.Handle an object or a class
---@param method string a name, "new", or a name with its parameters such as "remove(Object)"
---@param ... any
---@return any
function Vm:call(target, method, ...)
  local convert, arguments = require "moonjar.vm.convert", table.pack(...)
  if not core.is_handle(target) and type(target) ~= "string" then
    caller.raise("expected an object or a class to call %s on, not %s", caller.show(method), caller.show(target))
  end
  local converter <close> = convert.open(self, "all")
  local errand = converter:errand()
  for i = 1, arguments.n do
    if core.is_handle(arguments[i]) then errand:keep(arguments[i]) end
  end
  local object = type(target) == "string" and self:class(target) or target --[[@as moonjar.Handle]]
  errand:keep(object)
  local methods, called = find_candidates(self, object, method)
  local choice = require "moonjar.vm.overloads".choose(converter, methods, arguments, called)
  local value = errand:run(invocation(choice, object))
  if core.is_handle(value) then self:hold(value) end
  return value
end

---Keeps an object alive until it is released or the innermost scope ends.
---@param object moonjar.Handle
---@return moonjar.Handle object
function Vm:hold(object)
  local is_new = self:open_machine():hold(object, caller.position() or "Lua")
  if is_new and self.held then self.held[#self.held + 1] = object end
  return object
end

---Ends the script's hold on an object. The handle still works for as long as the object lives.
---@param object moonjar.Handle
function Vm:release(object)
  self:open_machine():release(object)
end

---@param value any
---@param found table<any, true> the handles in it, and the tables that have been searched
local function find_handles(value, found)
  local is_table = type(value) == "table"
  if not (is_table or core.is_handle(value)) or found[value] then return end
  found[value] = true
  for key, part in next, is_table and value or {} do
    find_handles(key, found)
    find_handles(part, found)
  end
end

---Calls `fn`, and then releases the objects that calls in it returned, but for those that it returns itself.
---@param fn function
---@param ... any
---@return any ... what it returned
function Vm:scope(fn, ...)
  if type(fn) ~= "function" then caller.raise("expected a function, not %s", caller.show(fn)) end
  self:open_machine()
  local outer, held, returned = self.held, {}, {}
  local _scope <close> = defer(function()
    self.held = outer
    for _, object in ipairs(self.machine and held or {}) do
      if not returned[object] then self:release(object) elseif outer then outer[#outer + 1] = object end
    end
  end)
  self.held = held
  local results = table.pack(fn(...))
  if #held > 0 then find_handles(results, returned) end
  return table.unpack(results, 1, results.n)
end

---@type moonjar.VmPart
return { methods = Vm }
