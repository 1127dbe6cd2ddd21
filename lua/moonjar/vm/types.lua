-- Java's types and their names. A primitive type is its descriptor's letter, and any other the handle of its class.
local M = {}

---@alias moonjar.Type string|moonjar.Handle

M.PUBLIC, M.PRIVATE, M.PROTECTED, M.STATIC, M.FINAL = 0x1, 0x2, 0x4, 0x8, 0x10
M.BRIDGE, M.VARARGS, M.NATIVE, M.INTERFACE, M.ABSTRACT, M.ENUM = 0x40, 0x80, 0x100, 0x200, 0x400, 0x4000

---@class moonjar.Primitive
---@field keyword string
---@field box string
---@field wider string the letters that it widens to (JLS 5.1.2)
---@field least? integer
---@field most? integer

---@type table<string, moonjar.Primitive>
M.PRIMITIVES = {
  Z = { keyword = "boolean", box = "java.lang.Boolean", wider = "" },
  B = { keyword = "byte", box = "java.lang.Byte", wider = "SIJFD", least = -0x80, most = 0x7F },
  C = { keyword = "char", box = "java.lang.Character", wider = "IJFD", least = 0, most = 0xFFFF },
  S = { keyword = "short", box = "java.lang.Short", wider = "IJFD", least = -0x8000, most = 0x7FFF },
  I = { keyword = "int", box = "java.lang.Integer", wider = "JFD", least = -0x80000000, most = 0x7FFFFFFF },
  J = { keyword = "long", box = "java.lang.Long", wider = "FD", least = math.mininteger, most = math.maxinteger },
  F = { keyword = "float", box = "java.lang.Float", wider = "D" },
  D = { keyword = "double", box = "java.lang.Double", wider = "" },
}

---The letter of each keyword and of each box's name.
M.LETTERS = {}
for letter, primitive in pairs(M.PRIMITIVES) do
  M.LETTERS[primitive.keyword], M.LETTERS[primitive.box] = letter, letter
end

---@param from string
---@param to string
---@return boolean
function M.widens(from, to)
  return from == to or M.PRIMITIVES[from].wider:find(to, 1, true) ~= nil
end

---"int[]" as "[I". Any other name stays as it is.
---@param name string
---@return string
function M.binary_name(name)
  local element, brackets = name:match "^([^%[]+)(%[[%[%]]*)$"
  if not element or brackets:gsub("%[%]", "") ~= "" then return name end
  local primitive = not element:find "%." and M.LETTERS[element]
  return ("["):rep(#brackets // 2) .. (primitive or M.descriptor(element))
end

---The binary name of a descriptor's class.
---@param descriptor string
---@return string
function M.class_name(descriptor)
  return ((descriptor:match "^L(.*);$" or descriptor):gsub("/", "."))
end

---The reverse, but for the dots, which nothing here minds.
---@param name string
---@return string
function M.descriptor(name)
  return name:find "^%[" and name or "L" .. name .. ";"
end

---A descriptor as source code spells it.
---@param descriptor string
---@return string
function M.spell(descriptor)
  local brackets, element = descriptor:match "^(%[*)(.*)$"
  local primitive = M.PRIMITIVES[element]
  return (primitive and primitive.keyword or M.class_name(element)) .. ("[]"):rep(#brackets)
end

---@param descriptor string of a method
---@return string[] parameters
---@return string result
function M.split(descriptor)
  local parameters, at = {}, 2
  while descriptor:sub(at, at) ~= ")" do
    local parameter = descriptor:match("^%[*L[^;]*;", at) or descriptor:match("^%[*.", at)
    parameters[#parameters + 1], at = parameter, at + #parameter
  end
  return parameters, descriptor:sub(at + 1)
end

---@param type moonjar.Type
---@return string letter L for any reference
function M.letter(type)
  return M.PRIMITIVES[type] and type --[[@as string]] or "L"
end

return M
