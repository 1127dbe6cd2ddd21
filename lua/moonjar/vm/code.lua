-- Looking at a program's code and values as a debugger shows them. Nothing here loads a class or runs Java.
local caller = require "moonjar.caller"
local core = require "moonjar.core"
local fields = require "moonjar.fields"

---@class moonjar.Vm
---@field source_path string[] folders and jars in which `source` looks first
local Vm = {}

---The binary names of the classes that are loaded, arrays aside.
---@return string[]
function Vm:classes()
  return self:open_machine():class_names()
end

---The binary names of the classes on the class path, loaded or not.
---@return string[]
function Vm:classpath_classes()
  return require "moonjar.vm.sources".of(self):class_names()
end

---Finds a class that is loaded. The package and outer classes may be left out; then the program's own comes first.
---@param name moonjar.Class
---@return moonjar.Handle?
function Vm:find_class(name)
  if core.is_handle(name) then return self:class(name) end
  if type(name) ~= "string" then caller.raise("expected a class or its name, not %s", caller.show(name)) end
  ---@cast name string
  local machine = self:open_machine()
  local found = machine:classes(require "moonjar.vm.types".binary_name(name))[1]
  if found then return found end
  for _, each in ipairs(require "moonjar.names".ending_in(name, self:classes())) do
    local class = machine:classes(each)[1]
    if not self:facts(class).jdk then return class end
    found = found or class
  end
  return found
end

---@param vm moonjar.Vm
---@param name moonjar.Class
---@return moonjar.Handle
local function loaded_class(vm, name)
  return vm:find_class(name) or caller.raise("no class %s has been loaded%s", name,
    require "moonjar.names".hint(name --[[@as string]], vm:classes())) --[[@as moonjar.Handle]]
end

---The fields and methods that a loaded class declares, in the order of its file.
---@param class moonjar.Class
---@return { class: moonjar.Handle, fields: moonjar.Member[], methods: moonjar.Method[] }
function Vm:members(class)
  local machine, found = self:open_machine(), loaded_class(self, class)
  return { class = found, fields = machine:fields(found), methods = machine:methods(found) }
end

---@class moonjar.Instruction
---@field pc integer
---@field line integer negative if it is unknown
---@field opcode string
---@field operands string as javap writes them
---@field index? integer in the constant pool
---@field constant? { kind: string, value: string|number, resolved: boolean } the entry there

---A method's bytecode. A native or abstract method has none.
---@param class moonjar.Class
---@param name string
---@param descriptor? string by default, that of the first method with the name
---@return moonjar.Instruction[]
function Vm:disassemble(class, name, descriptor)
  local members, names = self:members(class), {}
  for _, method in ipairs(members.methods) do
    if method.name == name and (descriptor or method.descriptor) == method.descriptor then
      local instructions, constants = self:open_machine():instructions(members.class, method.index), {}
      for _, constant in ipairs(self:constants(members.class)) do constants[constant.index] = constant end
      for _, instruction in ipairs(instructions) do instruction.constant = constants[instruction.index] end
      return instructions
    end
    names[method.name] = true
  end
  return caller.raise("%s declares no method %s%s%s", self:facts(members.class).name, name, descriptor or "",
    fields.choices(name, fields.names(names)))
end

---The source of a class, which need not be loaded if it is in a file of its own name.
---@param class moonjar.Class
---@return string[]? lines
---@return string file that was found or looked for, such as "app/Main.java"
function Vm:source(class)
  local found = self:find_class(class)
  local facts = found and self:facts(found) or { name = class }
  local folder, outermost = facts.name:gsub("%.", "/"):match "^(.-)([^/$]*)[^/]*$"
  local file = folder .. (facts.file and facts.file:match "[^/]*$" or outermost .. ".java")
  return require "moonjar.vm.sources".of(self):read(file, facts.jdk), file
end

---A value as text. Strings, boxes, arrays, collections and maps are shown by their contents.
---@param value any
---@param options? moonjar.FormatOptions
---@return string text
---@return moonjar.Handle[] objects that it shows, in order
function Vm:format(value, options)
  return require "moonjar.vm.format".format(self, value, fields.check("format", options or {}, {
    depth = fields.count, items = fields.count, characters = fields.count, width = fields.count,
    descriptor = fields.text, name = fields.of_type "function",
  }))
end

---@type moonjar.VmPart
local part = { methods = Vm }

function part.attach(vm)
  vm.source_path = {}
end

return part
