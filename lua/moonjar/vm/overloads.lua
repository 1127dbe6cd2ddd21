-- Choosing the method that a call means, as Java's compiler does (JLS 15.12.2).
local caller = require "moonjar.caller"
local convert = require "moonjar.vm.convert"
local fields = require "moonjar.fields"
local types = require "moonjar.vm.types"

local M = {}

---@class moonjar.Member
---@field name string
---@field descriptor string
---@field access integer
---@field holder moonjar.Handle
---@field internal boolean the VM relies on it

---@class moonjar.Method: moonjar.Member
---@field index integer its position in its class
---@field parameters string[] their descriptors
---@field result string

---The JDK's private methods trust their callers, so a script does not get at them.
---@param facts moonjar.ClassFacts
---@param method moonjar.Method
---@param is_inherited boolean
---@return boolean
local function is_offered(facts, method, is_inherited)
  if method.name == "<clinit>" or method.internal then return false end
  if facts.jdk and method.access & (types.PUBLIC | types.PROTECTED) == 0 then return false end
  local is_interface_static = facts.access & types.INTERFACE ~= 0 and method.access & types.STATIC ~= 0
  return not (is_inherited and (method.name == "<init>" or is_interface_static))
end

---@param vm moonjar.Vm
---@param class moonjar.Handle
---@return moonjar.Handle[] classes itself, its superclasses, and its interfaces with the most specific first
local function ancestry(vm, class)
  local classes, interfaces = {}, vm:facts(class).interfaces
  while class do classes[#classes + 1], class = class, vm:facts(class).super --[[@as moonjar.Handle]] end
  for i = #interfaces, 1, -1 do classes[#classes + 1] = interfaces[i] end
  return classes
end

---Every method that a class offers, by name. One that is overridden is left out, and so is a mere bridge.
---@param vm moonjar.Vm
---@param class moonjar.Handle
---@return table<string, moonjar.Method[]>
function M.all(vm, class)
  local facts = vm:facts(class)
  if facts.named then return facts.named end
  local named, seen = {}, {}
  for _, each in ipairs(ancestry(vm, class)) do
    local methods = vm:open_machine():methods(each)
    for _, bridges in ipairs { 0, types.BRIDGE } do
      for _, method in ipairs(methods) do
        local signature = method.name .. method.descriptor:match "^.*%)"
        local is_next = method.access & types.BRIDGE == bridges and not seen[signature]
        if is_next and is_offered(vm:facts(each), method, each ~= class) then
          method.parameters, method.result = types.split(method.descriptor)
          seen[signature], named[method.name] = true, named[method.name] or {}
          table.insert(named[method.name], method)
        end
      end
    end
  end
  facts.named = named
  return named
end

---@param vm moonjar.Vm
---@param class moonjar.Handle
---@param name string
---@return moonjar.Method[]
function M.named(vm, class, name)
  return M.all(vm, class)[name] or {}
end

---@param methods moonjar.Method[]
---@return string lines one for each, in a form that vm:call accepts
function M.list(methods)
  local lines = {}
  for i, method in ipairs(methods) do
    local spelt = {}
    for j, parameter in ipairs(method.parameters) do spelt[j] = types.spell(parameter) end
    lines[i] = ("\n  %s(%s)"):format(method.name == "<init>" and "new" or method.name, table.concat(spelt, ", "))
  end
  table.sort(lines)
  return table.concat(lines)
end

---Whether a method's parameters are those written, as in "Object, int[]", with or without their packages.
---@param method moonjar.Method
---@param written string
---@return boolean
function M.is_spelt(method, written)
  local count = 0
  for word in written:gsub("%s", ""):gsub("%.%.%.$", "[]"):gmatch "[^,]+" do
    count = count + 1
    local full = "." .. types.spell(method.parameters[count] or "V"):gsub("%$", ".")
    if full:sub(-#word - 1) ~= "." .. word:gsub("%$", ".") then return false end
  end
  return count == #method.parameters
end

---One way to make a call.
---@class moonjar.Choice
---@field method moonjar.Method
---@field rank integer the least is chosen
---@field types moonjar.Type[] that each argument becomes
---@field makers moonjar.Maker[] one for each parameter

---@param converter moonjar.Converter
---@param method moonjar.Method
---@param arguments table
---@param spreads boolean whether the last parameter gathers the rest of the arguments
---@return moonjar.Choice?
local function try(converter, method, arguments, spreads)
  local count = #method.parameters
  if spreads and arguments.n < count - 1 or not spreads and arguments.n ~= count then return nil end
  local choice, most = { method = method, types = {}, makers = {} }, convert.STRICT
  for i, descriptor in ipairs(method.parameters) do
    local type, needs, make = converter:resolve(descriptor, method.holder), nil, nil
    choice.types[i] = type
    if not spreads or i < count then
      needs, make = converter:plan(arguments[i], type)
    elseif type then
      needs, make = converter:to_array(arguments, i, arguments.n, type --[[@as moonjar.Handle]])
      for j = i, math.max(i, arguments.n) do choice.types[j] = converter:component(type --[[@as moonjar.Handle]]) end
    end
    if not needs then return nil end
    most, choice.makers[i] = math.max(most, needs), make
  end
  -- Java's three phases come before any conversion that only Lua has.
  choice.rank = most == convert.LOOSE and (spreads and 6 or 5) or (spreads and 2 or 0) + most
  return choice
end

---@param converter moonjar.Converter
---@param a moonjar.Type?
---@param b moonjar.Type?
---@param argument any
---@return boolean
local function is_narrower(converter, a, b, argument)
  if a == b then return true end
  if not a or not b then return false end
  if type(a) == "string" or type(b) == "string" then
    return type(a) == "string" and (type(b) ~= "string" or types.widens(a, b))
  end
  if converter.machine:fits(a, b) then return true end

  -- A table has no type of its own, so it is the narrowest array that it can be.
  local element, other = converter:component(a), converter:component(b)
  if type(argument) ~= "table" or not element then return false end
  return not other or is_narrower(converter, element, other, argument)
end

---@param converter moonjar.Converter
---@param choices moonjar.Choice[]
---@param arguments table
---@return moonjar.Choice?
local function most_specific(converter, choices, arguments)
  for _, choice in ipairs(choices) do
    local wins = true
    for _, other in ipairs(choices) do
      for i = 1, math.max(arguments.n, #choice.method.parameters) do
        wins = wins and is_narrower(converter, choice.types[i], other.types[i], arguments[i])
      end
    end
    if wins then return choice end
  end
end

---@param arguments table
---@return string
local function describe(arguments)
  local described = {}
  for i = 1, arguments.n do described[i] = convert.describe(arguments[i]) end
  return "(" .. table.concat(described, ", ") .. ")"
end

---@param converter moonjar.Converter
---@param methods moonjar.Method[]
---@param arguments table with their number in `n`
---@param called string as a message names it
---@return moonjar.Choice
function M.choose(converter, methods, arguments, called)
  local best = {}
  for _, method in ipairs(methods) do
    local fixed = try(converter, method, arguments, false)
    local may_spread = method.access & types.VARARGS ~= 0 and (method.parameters[#method.parameters] or ""):find "^%["
    local spread = may_spread and (not fixed or fixed.rank > convert.BOXING) and try(converter, method, arguments, true)
    local choice = spread and (not fixed or spread.rank < fixed.rank) and spread or fixed
    if choice and best[1] and choice.rank < best[1].rank then best = {} end
    if choice and (not best[1] or choice.rank == best[1].rank) then best[#best + 1] = choice end
  end
  if #best == 0 then caller.raise("%s cannot take %s. There are:%s", called, describe(arguments), M.list(methods)) end
  local chosen = #best == 1 and best[1] or most_specific(converter, best, arguments)
  if chosen then return chosen end
  local tied = {}
  for i, choice in ipairs(best) do tied[i] = choice.method end
  return caller.raise("%s%s is ambiguous. Name one of:%s", called, describe(arguments), M.list(tied))
end

---Raises the error for a name that a class does not offer.
---@param vm moonjar.Vm
---@param class moonjar.Handle
---@param name string
---@return any never
function M.refuse(vm, class, name)
  local hint = require "moonjar.spelling".hint(name, fields.names(M.all(vm, class)))
  local what = name == "<init>" and "constructor" or "method " .. name
  local facts = vm:facts(class)
  return caller.raise("%s has no %s%s%s", facts.name, facts.jdk and "public " or "", what, hint or "")
end

return M
