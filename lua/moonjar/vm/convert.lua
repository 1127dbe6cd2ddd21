-- From Lua's values to Java's, by Java's rules for a method's arguments (JLS 5.3) and a few of Lua's own.
local caller = require "moonjar.caller"
local core = require "moonjar.core"
local Errand = require "moonjar.vm.errand"
local types = require "moonjar.vm.types"

local M = {}

-- What a conversion needs. An overload is chosen among those that need the least.
M.STRICT, M.BOXING, M.LOOSE = 1, 2, 3
local STRICT, BOXING, LOOSE = M.STRICT, M.BOXING, M.LOOSE

local DEEPEST, LONGEST_LIST, LONGEST_TEXT = 64, 1 << 24, 1 << 29

---A number whose Java type the script has chosen.
---@class moonjar.Typed
---@field letter string
---@field value number
local Typed = { __name = "moonjar.Typed" }

function Typed:__tostring()
  return ("(%s) %s"):format(types.PRIMITIVES[self.letter].keyword, self.value)
end

---@param value any
---@param letter string
---@return number|boolean|nil value if the type can hold it
local function narrow(value, letter)
  local primitive = types.PRIMITIVES[letter]
  if letter == "C" and type(value) == "string" and utf8.len(value) == 1 then value = utf8.codepoint(value) end
  if letter == "Z" or type(value) ~= "number" then return nil end
  if not primitive.most then return value end
  local whole = math.tointeger(value)
  return whole and whole >= primitive.least and whole <= primitive.most and whole or nil
end

---@param letter string
---@param value any
---@return moonjar.Typed
function M.typed(letter, value)
  local held = narrow(value, letter)
  if not held then caller.raise("%s does not fit Java's %s", caller.show(value), types.PRIMITIVES[letter].keyword) end
  return setmetatable({ letter = letter, value = held }, Typed)
end

---@param value any
---@return string? letter of the primitive type that it is
---@return any value
local function as_primitive(value)
  local kind = math.type(value)
  if kind == "integer" then return value >= -0x80000000 and value <= 0x7FFFFFFF and "I" or "J", value end
  if kind then return "D", value end
  if type(value) == "boolean" then return "Z", value end
  if getmetatable(value) == Typed then return value.letter, value.value end
end

---@param value table
---@return integer? length if it is a list. With nils in it, it says its length in `n`.
local function list_length(value)
  local has_n = math.type(value.n) == "integer" and value.n >= 0
  local length = has_n and value.n or #value
  for key in pairs(value) do
    if not (math.type(key) == "integer" and key >= 1 and key <= length or has_n and key == "n") then return nil end
  end
  return (not has_n or next(value, next(value)) ~= nil or length == 0) and length or nil
end

---A value as a message names it.
---@param value any
---@return string
function M.describe(value)
  local letter = as_primitive(value)
  if letter then return types.PRIMITIVES[letter].keyword end
  if not core.is_handle(value) then return type(value) == "string" and "String" or type(value) end
  local vm = core.vm_of(value)
  return types.spell(types.descriptor(vm:facts(vm:class_of(value)).name))
end

---Converts values for one call or assignment. It opens an errand only if it has to make something.
---@class moonjar.Converter
---@field vm moonjar.Vm
---@field machine moonjar.Machine
---@field company "all"|"none"
---@field opened? moonjar.Errand
---@field depth integer
local Converter = {}
Converter.__index = Converter

---@param vm moonjar.Vm
---@param company "all"|"none"
---@return moonjar.Converter
function M.open(vm, company)
  return setmetatable({ vm = vm, machine = vm:open_machine(), company = company, depth = 0 }, Converter)
end

function Converter:__close()
  local _errand <close> = self.opened
end

---@return moonjar.Errand
function Converter:errand()
  self.opened = self.opened or Errand.open(self.vm, self.company)
  return self.opened
end

---@param task moonjar.Task
---@return any
function Converter:prepare(task)
  task.exempt = true
  return self:errand():run(task)
end

---@param name string of one of the boot loader's classes
---@return moonjar.Handle
function Converter:jdk_class(name)
  local named = self.vm.named_classes
  named[name] = named[name] or self.machine:known_class(name) or self:prepare(Errand.loading(name))
  return named[name]
end

---@param descriptor string
---@param holder moonjar.Handle the class that mentions it
---@return moonjar.Type? type nil if it cannot be loaded
function Converter:resolve(descriptor, holder)
  if #descriptor == 1 then return descriptor end
  local name, loader = types.class_name(descriptor), self.vm:facts(holder).loader
  local known = self.machine:known_class(name, loader)
  if known then return known end
  local loaded, class = self:errand():try(Errand.loading(name, loader))
  return loaded and class or nil
end

---@param class moonjar.Handle
---@return moonjar.Type? element if it is an array's
function Converter:component(class)
  local component = self.vm:facts(class).component
  local letter = component and self.vm:facts(component).letter
  return letter == "L" and component or letter
end

---Whether a variable of the class can hold an instance of one of the JDK's.
---@param class moonjar.Handle
---@param name string
---@return boolean
function Converter:admits(class, name)
  return self.machine:fits(self:jdk_class(name), class)
end

---Calls a method of the JDK, as part of making a value.
---@param class string
---@param name string
---@param descriptor string
---@param letters string
---@param ... any
---@return any
function Converter:invoke(class, name, descriptor, letters, ...)
  for _, method in ipairs(require "moonjar.vm.overloads".named(self.vm, self:jdk_class(class), name)) do
    if method.descriptor == descriptor then
      return self:prepare {
        kind = "invoke", class = method.holder, method = method.index, types = letters, values = { ... },
      }
    end
  end
  error(("%s has no method %s%s"):format(class, name, descriptor))
end

-- Each of the functions below returns what a conversion needs and a function that makes it, or nil if there is none.

---@alias moonjar.Maker fun(): any

---@param value any
---@return moonjar.Maker
local function constant(value)
  return function() return value end
end

---@param value any
---@param to string
---@return integer?, moonjar.Maker?
function Converter:to_primitive(value, to)
  local needs, letter, plain = STRICT, as_primitive(value)
  if core.is_handle(value) then
    local box = self.vm:facts(self.machine:class_of(value)).name
    needs, letter, plain = BOXING, types.LETTERS[box], self.machine:unbox(value)
  end
  if letter and types.widens(letter, to) then return needs, constant(plain) end
  local narrowed = narrow(value, to)
  if narrowed then return LOOSE, constant(narrowed) end
end

---@param letter string
---@param value any
---@return moonjar.Maker
function Converter:boxer(letter, value)
  local box = types.PRIMITIVES[letter].box
  local descriptor = ("(%s)L%s;"):format(letter, (box:gsub("%.", "/")))
  return function() return self:invoke(box, "valueOf", descriptor, letter, value) end
end

---@param value any
---@param class moonjar.Handle
---@return integer?, moonjar.Maker?
function Converter:to_box(value, class)
  local letter, plain = as_primitive(value)
  if letter and self:admits(class, types.PRIMITIVES[letter].box) then return BOXING, self:boxer(letter, plain) end
  local other = types.LETTERS[self.vm:facts(class).name]
  local narrowed = other and narrow(value, other)
  if narrowed then return LOOSE, self:boxer(other, narrowed) end
end

---@param text string
---@param class moonjar.Handle
---@return integer?, moonjar.Maker?
function Converter:from_string(text, class)
  if #text > LONGEST_TEXT then caller.raise("a string for Java can have at most %d MB", LONGEST_TEXT >> 20) end
  if self:admits(class, "java.lang.String") then
    return STRICT, function() return self:prepare { kind = "string", text = text } end
  end
  local facts = self.vm:facts(class)
  if facts.name ~= "[B" then return self:to_box(text, class) end
  return LOOSE, function() return self:prepare { kind = "array", class = facts.component, text = text } end
end

---@param values any[]
---@param first integer
---@param last integer
---@param type moonjar.Type
---@return integer?, moonjar.Maker? maker of a list
function Converter:each(values, first, last, type)
  if last - first >= LONGEST_LIST then caller.raise("a list for Java can have at most %d elements", LONGEST_LIST) end
  local most, makers = STRICT, {}
  for i = first, last do
    local needs, make = self:plan(values[i], type)
    if not needs then return nil end
    most, makers[#makers + 1] = math.max(most, needs), make
  end
  return most, function()
    local made = {}
    for i, make in ipairs(makers) do made[i] = make() end
    return made
  end
end

---@param values any[]
---@param first integer
---@param last integer
---@param class moonjar.Handle the array's
---@return integer?, moonjar.Maker?
function Converter:to_array(values, first, last, class)
  local element = self:component(class) --[[@as moonjar.Type]]
  local needs, make = self:each(values, first, last, element)
  return needs, make and function()
    local letters = types.letter(element):rep(last - first + 1)
    return self:prepare { kind = "array", class = self.vm:facts(class).component, types = letters, values = make() }
  end
end

---@param values any[]
---@param length integer
---@param collection string the class to make
---@return integer?, moonjar.Maker?
function Converter:to_collection(values, length, collection)
  local needs, make = self:each(values, 1, length, self:jdk_class "java.lang.Object")
  return needs and STRICT, make and function()
    local elements, made = make(), self:invoke(collection, "<init>", "()V", "")
    for i = 1, length do self:invoke(collection, "add", "(Ljava/lang/Object;)Z", "LL", made, elements[i]) end
    return made
  end
end

---Lua's own order of keys differs from one process to the next, and a run must not.
---@param map table
---@return any[] entries each key and then its value
function Converter:sorted_entries(map)
  local keys, ranks, entries = {}, {}, {}
  for key in pairs(map) do
    local rank = core.is_handle(key) and (self.machine:position(key) or 0) or select(2, as_primitive(key)) or key
    if type(rank) ~= "number" and type(rank) ~= "string" then rank = tostring(rank == true) end
    keys[#keys + 1], ranks[key] = key, rank
  end
  table.sort(keys, function(a, b)
    if type(a) ~= type(b) then return type(a) < type(b) end
    return ranks[a] < ranks[b]
  end)
  for i, key in ipairs(keys) do entries[2 * i - 1], entries[2 * i] = key, map[key] end
  return entries
end

---@param map table
---@return integer?, moonjar.Maker?
function Converter:to_map(map)
  local entries, class = self:sorted_entries(map), "java.util.LinkedHashMap"
  local needs, make = self:each(entries, 1, #entries, self:jdk_class "java.lang.Object")
  return needs and STRICT, make and function()
    local parts, made = make(), self:invoke(class, "<init>", "()V", "")
    local put = "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;"
    for i = 1, #entries, 2 do self:invoke(class, "put", put, "LLL", made, parts[i], parts[i + 1]) end
    return made
  end
end

---@param value table
---@param class moonjar.Handle
---@return integer?, moonjar.Maker?
function Converter:from_table(value, class)
  local length = list_length(value)
  if self:component(class) then
    if length then return self:to_array(value, 1, length, class) end
    return nil
  end
  for _, collection in ipairs(length and { "java.util.ArrayList", "java.util.LinkedHashSet" } or {}) do
    if self:admits(class, collection) then return self:to_collection(value, length --[[@as integer]], collection) end
  end
  if not self:admits(class, "java.util.LinkedHashMap") then return nil end
  local needs, make = self:to_map(value)
  return needs and (length or 0) > 0 and LOOSE or needs, make
end

---How a value becomes one of a type.
---@param value any
---@param to moonjar.Type? nil for a class that cannot be loaded
---@return integer? needs nil if it cannot
---@return moonjar.Maker? make
function Converter:plan(value, to)
  if type(to) == "string" then return self:to_primitive(value, to) end
  if value == nil then return STRICT, constant(nil) end
  if not to then return nil end
  if core.is_handle(value) then
    if self.opened then self.opened:keep(value) end
    return self.machine:fits(self.machine:class_of(value), to) and STRICT or nil, constant(value)
  end
  if as_primitive(value) then return self:to_box(value, to) end
  if type(value) == "string" then return self:from_string(value, to) end
  if type(value) == "function" then return require "moonjar.vm.callbacks".plan(self, value, to) end
  if type(value) ~= "table" then return nil end
  if self.depth == DEEPEST then caller.raise("a table for Java holds itself, or is over %d deep", DEEPEST) end
  self.depth = self.depth + 1
  local needs, make = self:from_table(value, to)
  self.depth = self.depth - 1
  return needs, make
end

---Converts a value for a place of a known type, or raises an error.
---@param value any
---@param descriptor string
---@param holder moonjar.Handle the class that mentions the descriptor
---@param place string as a message names it
---@return any
function Converter:convert(value, descriptor, holder, place)
  if value == nil and #descriptor > 1 then return nil end
  local needs, make = self:plan(value, self:resolve(descriptor, holder))
  if needs and make then return make() end
  local shown = type(value) == "number" and tostring(value) or M.describe(value)
  return caller.raise("%s has the type %s, and cannot take %s", place, types.spell(descriptor), shown)
end

return M
