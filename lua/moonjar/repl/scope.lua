-- The variables of the prompt, and of a script that it has saved.
--
-- A name is looked for among the user's own, the frame's locals, the fields of `this`, the statics of the frame's
-- class, Lua's globals, and the loaded classes. Reading one never changes the run, and an unknown one is an error.
local core = require "moonjar.core"
local types = require "moonjar.vm.types"

---@class moonjar.Scope
---@field env table for `_ENV`
---@field own table<string, any>
---@field declared table<string, true> the keys of `own`, and those that were set to nil
---@field selection? { level: integer, thread_id: integer?, event: moonjar.Event? }
---@field on_assign? fun(name: string) hears that a variable of the program was set
local Scope = {}
Scope.__index = Scope

---@return moonjar.Vm? vm if there is one that is open
function Scope:vm()
  local vm = self.own.vm
  return type(vm) == "table" and vm.machine and vm or nil
end

---The selected frame. A selection lasts until the VM runs; in a handler, the frame is the event's.
---@return moonjar.Frame? frame
---@return integer level how far it is from the innermost
---@return integer? thread_id
function Scope:frame()
  local vm, chosen = self:vm(), self.selection
  local event = vm and vm.event
  if not vm or not event then return nil, 0, nil end
  local level, thread_id = 0, event.thread_id
  if chosen and chosen.event == event then level, thread_id = chosen.level, chosen.thread_id or thread_id end
  local frame = vm:open_machine():top(thread_id)
  for _ = 1, level do frame = frame and frame.caller end
  return frame, level, thread_id
end

---@param vm moonjar.Vm
---@param class moonjar.Handle
---@return table<string, any>
local function statics_of(vm, class)
  local state = vm:open_machine():class_state(class)
  if state ~= "loaded" and state ~= "linked" then return vm:statics(class) end
  local name = vm:facts(class).name
  error(("%s has not been initialised yet; vm:statics(%q) would do that, and change the run"):format(name, name), 0)
end

---The frame's variables: its locals, and then the fields of its class, its superclasses and its outer classes.
---@return fun(): string?, any, string?, boolean? next gives a name, its holder, its type and whether it is static
function Scope:java_variables()
  local vm, frame = self:vm(), self:frame()
  return coroutine.wrap(function()
    if not vm or not frame then return end
    local this
    for _, variable in ipairs(frame.variables) do
      if variable.name then coroutine.yield(variable.name, frame.locals, variable.descriptor) end
      if variable.name == "this" then this = frame.locals.this end
    end
    local class = frame.holder ---@type moonjar.Handle?
    while class do
      for _, field in ipairs(vm:open_machine():fields(class)) do
        local is_static = field.access & types.STATIC ~= 0
        if is_static or core.is_handle(this) then
          coroutine.yield(field.name, is_static and class or this, field.descriptor, is_static)
        end
      end
      local outer = vm:facts(class).name:match "^(.+)%$[^$]+$"
      local super = vm:facts(class).super
      if outer and (not super or vm:facts(super).jdk) then
        class, this = vm:open_machine():known_class(outer, vm:facts(class).loader), nil
      else
        class = super
      end
    end
  end)
end

---@param name string
---@return any holder of the program's variable, which can be indexed by `name`; nil if there is none
---@return string? descriptor
function Scope:find_java(name)
  local frame = _G[name] ~= nil and self:frame()
  if frame and frame.jdk then return nil end -- where `table` and `next` are common, a handler still needs Lua's
  for each, holder, descriptor, is_static in self:java_variables() do
    if each == name then return is_static and statics_of(assert(self:vm()), holder) or holder, descriptor end
  end
end

---@param vm moonjar.Vm
---@param name string
---@return table? value the statics of a class, or what stands for a package
local function class_or_package(vm, name)
  local class = vm:find_class(name)
  if class then return statics_of(vm, class) end
  for _, each in ipairs(vm:classes()) do
    if each:find(name, 1, true) == 1 and each:sub(#name + 1, #name + 1) == "." then
      return setmetatable({}, {
        __name = "package " .. name,
        __index = function(_, part)
          local inner = name .. "." .. part
          return class_or_package(vm, inner) or error(("no class %s has been loaded"):format(inner), 0)
        end,
      })
    end
  end
end

---Every name but those of classes.
---@return string[]
function Scope:names()
  local names = { "stop", "frame" }
  for name in self:java_variables() do names[#names + 1] = name end
  for _, variables in ipairs { self.declared, _G } do
    for name in pairs(variables) do names[#names + 1] = name end
  end
  return names
end

---@param name string
---@return any value
---@return boolean found
function Scope:get(name)
  if self.declared[name] then return self.own[name], true end
  local vm = self:vm()
  if name == "stop" then return vm and vm.stop, true end
  if name == "frame" then return self:frame(), true end
  local holder = self:find_java(name)
  if holder then return holder[name], true end
  local value = _G[name] or vm and class_or_package(vm, name)
  return value, value ~= nil
end

---@param name string
---@param value any
function Scope:set(name, value)
  -- A script's habit, `stop = vm:continue()`, should not freeze the name.
  if name == "stop" or name == "frame" then return end
  local holder = not self.declared[name] and self:find_java(name)
  if not holder then
    self.own[name], self.declared[name] = value, true
    return
  end
  holder[name] = value
  if self.on_assign then self.on_assign(name) end
end

---@param name string
---@return string
function Scope:explain_unknown(name)
  if name:find "^_%d+$" then return ("no object is called $%s"):format(name:sub(2)) end
  local vm, frame, spelling = self:vm(), self:frame(), require "moonjar.spelling"
  local hint = spelling.hint(name, self:names()) or vm and require "moonjar.names".hint(name, vm:classes()) or ""
  local first = frame and frame.variables[1]
  if frame and first and not first.name then
    hint = ("; %s was compiled without -g, so its locals are frame.locals[0] and so on"):format(frame.class)
  elseif frame and pcall(function() return frame.locals[name] end) then
    hint = ("; that local has no value at line %d"):format(frame.line)
  end
  return ("there is no variable %s here%s"):format(name, hint)
end

local M = {}

---@return moonjar.Scope
function M.new()
  local scope = setmetatable({ own = {}, declared = { vm = true, null = true, _ = true } }, Scope)
  scope.env = setmetatable({}, {
    __index = function(_, name)
      local value, found = scope:get(name)
      if not found then error(scope:explain_unknown(name), 0) end
      return value
    end,
    __newindex = function(_, name, value) scope:set(name, value) end,
  })
  scope:set("moonjar", require "moonjar")
  scope:set("assert", require "moonjar.assert")
  scope:set("select_frame", function(level, thread_id)
    local event = assert(scope:vm(), "there is no program").event
    scope.selection = { level = level, thread_id = thread_id, event = event }
  end)
  scope:set("objects_in", function(value, options)
    return (select(2, require "moonjar.vm.format".format(scope:vm(), value, options or {})))
  end)
  return scope
end

return M
