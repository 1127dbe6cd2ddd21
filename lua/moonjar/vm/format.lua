-- Values as text, read from their fields so that no Java runs. What is long or deep is cut, and says so.
local contents = require "moonjar.vm.contents"
local core = require "moonjar.core"
local types = require "moonjar.vm.types"
local words = require "moonjar.words"

local M = {}

---@class moonjar.FormatOptions
---@field depth? integer how many levels of objects are opened; by default 2
---@field items? integer how many elements are shown at the top level, and a tenth of it below; by default 10
---@field characters? integer how many of a string are shown; by default 200
---@field width? integer columns past which the top level takes a line for each part; by default no limit
---@field descriptor? string the value's Java type, which tells a char from an int
---@field name? fun(object: moonjar.Handle): string gives the label that follows an object's class

local MOST_COUNTED, MOST_FIELDS, LEAST_PARTS = 50000, 100, 3
local WRAPPED = { map = true, m = true, c = true } -- the fields in which one collection of the JDK's keeps another
local ESCAPES = { ['"'] = '\\"', ["\\"] = "\\\\", ["\n"] = "\\n", ["\r"] = "\\r", ["\t"] = "\\t" }

---@class moonjar.Formatter
---@field vm? moonjar.Vm
---@field options moonjar.FormatOptions
---@field objects moonjar.Handle[]
---@field open table<any, boolean> what has been shown; true while its parts are being shown
local Formatter = {}
Formatter.__index = Formatter

---@param text string
---@param most integer
---@return string
local function quote(text, most)
  local length = utf8.len(text)
  local cut = (length and utf8.offset(text, most + 1) or most + 1) - 1
  local shown = text:sub(1, length and length <= most and -1 or cut):gsub('[\0-\31\127"\\]', function(byte)
    return ESCAPES[byte] or ("\\u%04x"):format(byte:byte())
  end):gsub("\194([\128-\159])", function(byte) return ("\\u%04x"):format(byte:byte()) end)
  if (length or #text) <= most then return '"' .. shown .. '"' end
  return ('"%s"... (%s)'):format(shown, words.count(length or #text, "character"))
end

---@param number number
---@param packing string "f" or "d"
---@return string text with the fewest digits that give the same number back
local function shortest(number, packing)
  if number ~= number then return "NaN" end
  if math.abs(number) == math.huge then return number > 0 and "Infinity" or "-Infinity" end
  local text
  for digits = packing == "f" and 6 or 15, 17 do
    text = ("%." .. digits .. "g"):format(number)
    if string.pack(packing, assert(tonumber(text))) == string.pack(packing, number) then break end
  end
  return text:find "[.e]" and text or text .. ".0"
end

---@param value any anything but a handle or a table
---@param descriptor? string
---@param most integer characters
---@return string
local function plain(value, descriptor, most)
  if value == nil then return "null" end
  if type(value) == "string" then return quote(value, most) end
  if math.type(value) == "float" then return shortest(value, descriptor == "F" and "f" or "d") end
  if descriptor ~= "C" then return tostring(value) end
  local is_surrogate = value >= 0xD800 and value <= 0xDFFF
  return is_surrogate and ("'\\u%04x'"):format(value) or "'" .. quote(utf8.char(value), 1):sub(2, -2) .. "'"
end

---@param level integer
---@return integer
function Formatter:most_items(level)
  local most = self.options.items or 10
  return level == 1 and most or math.max(most // 10, math.min(most, LEAST_PARTS))
end

---@param level integer
---@param opening string
---@param parts string[]
---@param closing string
---@return string
function Formatter:join(level, opening, parts, closing)
  local line, width = opening .. table.concat(parts, ", ") .. closing, self.options.width
  if level > 1 or not width or core.width(line) <= width or #line < #opening + 12 * #parts then return line end
  return ("%s\n  %s\n%s"):format(opening, table.concat(parts, ",\n  "), closing)
end

---@param object moonjar.Handle
---@param class moonjar.Handle
---@param visit fun(field: moonjar.Member, value: any) called for each instance field, the superclass's first
function Formatter:each_field(object, class, visit)
  local vm = assert(self.vm)
  local super, machine = vm:facts(class).super, vm:open_machine()
  if super then self:each_field(object, super, visit) end
  for _, field in ipairs(machine:fields(class)) do
    if field.access & types.STATIC == 0 then visit(field, machine:get_declared(object, class, field.name, false)) end
  end
end

---@param object moonjar.Handle an array, a collection or a map
---@param kind string
---@return integer? size if it is known without counting
function Formatter:recorded_size(object, kind)
  if kind == "array" then return #object end
  local vm, size, wrapped = assert(self.vm), nil, nil
  self:each_field(object, vm:class_of(object), function(field, value)
    if not vm:facts(field.holder).jdk then return end
    if field.name == "size" and field.descriptor == "I" then size = value end
    if WRAPPED[field.name] and core.is_handle(value) and contents.kind(vm, value) then wrapped = value end
  end)
  return size or wrapped and self:recorded_size(wrapped, kind)
end

---@param object moonjar.Handle
---@param kind "array"|"collection"|"map"
---@param element? string the descriptor of an array's elements
---@param level integer
---@return string[] parts
---@return string size
function Formatter:items(object, kind, element, level)
  local most = level <= (self.options.depth or 2) and self:most_items(level) or 0
  local size, parts, count, enough = self:recorded_size(object, kind), {}, 0, {}
  local finished, problem = pcall(contents.walk, self.vm, object, function(first, second)
    count = count + 1
    if count > math.max(most, size and 0 or MOST_COUNTED) then error(enough) end
    if count > most then return end
    parts[count] = self:value(first, element, level + 1)
    if kind == "map" then parts[count] = parts[count] .. " = " .. self:value(second, nil, level + 1) end
  end)
  -- A collection whose constructor or update is under way may make no sense yet.
  if problem == "interrupted" then error(problem, 0) end
  if count > #parts or not finished then parts[#parts + 1] = "..." end
  if size or finished then return parts, words.number(size or count) end
  return parts, problem == enough and "over " .. words.number(MOST_COUNTED) or "unknown"
end

---@param builder moonjar.Handle a StringBuilder or StringBuffer
---@return string
local function built_text(builder)
  local bytes, wide, units = builder.value, builder.coder == 1, {}
  for i = 0, bytes and math.min(builder.count, #bytes >> builder.coder) - 1 or -1 do
    local unit = wide and bytes[2 * i] & 0xFF | (bytes[2 * i + 1] & 0xFF) << 8 or bytes[i] & 0xFF
    if unit & 0xFC00 == 0xDC00 and (units[#units] or 0) & 0x1FFC00 == 0xD800 then
      unit = 0x10000 + ((table.remove(units) & 0x3FF) << 10) + (unit & 0x3FF)
    end
    units[#units + 1] = unit
    if #units > MOST_COUNTED then break end
  end
  for i, unit in ipairs(units) do units[i] = utf8.char(unit & 0x1FF800 == 0xD800 and 0xFFFD or unit) end
  return table.concat(units)
end

-- By superclass: what says more than an object's fields would.
---@type table<string, fun(object: moonjar.Handle, vm: moonjar.Vm): string?>
local SUMMARIES = {
  ["java.lang.AbstractStringBuilder"] = built_text,
  ["java.lang.Throwable"] = function(object, vm) return vm:open_machine():throwable(object).message end,
  ["java.lang.Thread"] = function(object, vm)
    return vm:open_machine():get_declared(object, vm:class "java.lang.Thread", "name", false)
  end,
}

---@param object moonjar.Handle
---@param name string of its class
---@return string
function Formatter:label(object, name)
  if self.open[object] == nil then self.objects[#self.objects + 1], self.open[object] = object, false end
  return self.options.name and ("%s %s"):format(name, self.options.name(object)) or name
end

---@param object moonjar.Handle
---@param level integer
---@return string
function Formatter:object(object, level)
  local vm = core.vm_of(object)
  local machine, class = vm:open_machine(), vm:class_of(object)
  local facts, unboxed = vm:facts(class), machine:unbox(object)
  if unboxed ~= nil then return self:value(unboxed, types.LETTERS[facts.name], level) end
  if machine:is_class(object) then return self:label(object, "class " .. words.class(vm:facts(object).name)) end
  local label, ancestor = self:label(object, words.simple(facts.name)), class ---@type string, moonjar.Handle?
  if self.open[object] then return label .. " (cycle)" end
  while ancestor do
    local name = vm:facts(ancestor).name
    local summary = SUMMARIES[name] and SUMMARIES[name](object, vm)
    if summary then return label .. " " .. self:value(summary, nil, level) end
    if name == "java.lang.Enum" then return ("%s %s"):format(label, machine:get_declared(object, ancestor, "name")) end
    ancestor = vm:facts(ancestor).super
  end

  self.vm, self.open[object] = vm, true
  local kind, parts = contents.kind(vm, object), {}
  if kind then
    local size
    parts, size = self:items(object, kind, facts.name:match "^%[(.*)", level)
    label = ("%s (%s %s)"):format(label, kind == "array" and "length" or "size", size)
  elseif level <= (self.options.depth or 2) then
    local most = level == 1 and MOST_FIELDS or self:most_items(level)
    self:each_field(object, class, function(field, value)
      if #parts > most then return end
      local is_cut = #parts == most
      parts[#parts + 1] = is_cut and "..." or field.name .. " = " .. self:value(value, field.descriptor, level + 1)
    end)
  end
  self.open[object] = false
  if level > (self.options.depth or 2) then return label end
  local is_list = kind and kind ~= "map"
  return self:join(level, label .. (is_list and " [" or " {"), parts, is_list and "]" or "}")
end

---@param a any
---@param b any
---@return boolean
local function key_order(a, b)
  if type(a) ~= type(b) then return type(a) < type(b) end
  if type(a) == "number" then return a < b end
  return tostring(a) < tostring(b)
end

---@param given table
---@param level integer
---@return string
function Formatter:table(given, level)
  if self.open[given] then return "(cycle)" end
  if level > (self.options.depth or 2) + 1 then return "{...}" end
  local keys, values, parts = {}, {}, {}
  for key, value in pairs(given) do keys[#keys + 1], values[key] = key, value end
  table.sort(keys, key_order)
  self.open[given] = true
  for i, key in ipairs(keys) do
    if i > (key == i and 2 * self:most_items(level) or MOST_FIELDS) then
      parts[i] = ("... (%s in all)"):format(words.number(#keys))
      break
    end
    local name = type(key) == "string" and key:match "^[%a_][%w_]*$" or "[" .. self:value(key, nil, level + 2) .. "]"
    parts[i] = (key == i and "" or name .. " = ") .. self:value(values[key], nil, level + 1)
  end
  self.open[given] = nil
  return self:join(level, "{", parts, "}")
end

---@param value any
---@param descriptor? string
---@param level integer
---@return string
function Formatter:value(value, descriptor, level)
  if core.is_handle(value) then
    local is_alive, vm = pcall(core.vm_of, value)
    return is_alive and vm:open_machine():position(value) and self:object(value, level) or tostring(value)
  end
  if type(value) ~= "table" then
    return plain(value, descriptor, (self.options.characters or 200) // (level > 1 and 4 or 1))
  end
  local meta = getmetatable(value) or {}
  if meta.__tostring and not meta.__pairs then return level == 1 and tostring(value) or meta.__name or "{...}" end
  return meta.__name and "<" .. meta.__name .. ">" or self:table(value, level)
end

---@param vm? moonjar.Vm
---@param value any
---@param options moonjar.FormatOptions
---@return string text
---@return moonjar.Handle[] objects
function M.format(vm, value, options)
  local formatter = setmetatable({ vm = vm, options = options, objects = {}, open = {} }, Formatter)
  return formatter:value(value, options.descriptor, 1), formatter.objects
end

return M
