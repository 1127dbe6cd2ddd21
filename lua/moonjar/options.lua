-- The options of moonjar.new, and the check of each.
local caller = require "moonjar.caller"
local fields = require "moonjar.fields"
local size = require "moonjar.size"

local M = {}

---@alias moonjar.Input string|{ file: string }|fun(): string?
---@alias moonjar.Output file*|fun(text: string)|false

---@class moonjar.Options
---@field java? string|string[] source text or paths of .java files
---@field classpath? string|string[] folders, jars and `dir/*`
---@field heap? moonjar.Size -Xms and -Xmx
---@field young? moonjar.Size -Xmn
---@field metaspace? moonjar.Size -XX:MaxMetaspaceSize
---@field direct? moonjar.Size -XX:MaxDirectMemorySize
---@field stack? moonjar.Size -Xss
---@field ram? moonjar.Size -XX:MaxRAM; by default 4g, or twice the heap if that is more
---@field flags? string[] any of java's options; they win over the sizes above
---@field seed? integer decides the schedule, collection timing, identity hashes and unseeded Randoms
---@field stdin? moonjar.Input
---@field stdout? moonjar.Output captured by default
---@field stderr? moonjar.Output captured by default
---@field cwd? string the working folder; by default the script's
---@field env? table<string, string|number|false> added to the fixed environment; false removes a variable
---@field budget? integer ticks after which the run stops
---@field sites? "sampled"|"all"|"none" which allocations have their sites recorded; by default a sample
---@field escapes? boolean whether to follow objects for `vm:escapes`, which is slow
---@field verdict? boolean false saves the work of reaching a verdict at the first shortage
---@field start_time? integer the clock at the first tick, as os.time gives it
---@field pid? integer
---@field seeded_entropy? boolean whether SecureRandom follows the seed too
---@field real_paths? boolean whether Java sees the real paths instead of stand-ins
---@field real_environment? boolean whether `env` adds to the process's environment instead of the fixed one

local boolean, expected, is_text, text = fields.boolean, fields.expected, fields.is_text, fields.text

---@type moonjar.Check
local function list(value)
  if type(value) ~= "table" then return expected("a list of strings", value) end
  local count = 0
  for _ in pairs(value) do count = count + 1 end
  for i = 1, count do
    if not is_text(value[i]) then return expected(("a list of strings, with text at [%d]"):format(i), value[i]) end
  end
  return table.move(value, 1, count, 1, {})
end

---@type moonjar.Check
local function text_or_list(value)
  if is_text(value) then return { value } end
  if type(value) == "table" then return list(value) end
  return expected("text or a list of strings", value)
end

---@param least integer
---@param most integer
---@param wanted string
---@return moonjar.Check
local function integer(least, most, wanted)
  return function(value)
    local whole = type(value) == "number" and math.tointeger(value)
    if whole and whole >= least and whole <= most then return whole end
    return expected(wanted, value)
  end
end

---@type moonjar.Check
local function positive_size(value)
  local bytes, problem = size.parse(value)
  if bytes == 0 then return expected("a size above zero", value) end
  return bytes, problem
end

---@type moonjar.Check
local function input(value)
  if type(value) == "string" or type(value) == "function" then return value end
  if type(value) == "table" and is_text(value.file) then return { file = value.file } end
  return expected("text, {file = path} or a function that returns chunks", value)
end

---@type moonjar.Check
local function output(value)
  if value == false or type(value) == "function" or io.type(value) == "file" then return value end
  return expected("an open file, a function or false", value)
end

---@type moonjar.Check
local function environment(value)
  if type(value) ~= "table" then return expected("a table of variables", value) end
  for name, content in pairs(value) do
    if not is_text(name) or not name:find "^[^=]+$" then return expected("the name of a variable as each key", name) end
    if not is_text(content) and type(content) ~= "number" and content ~= false then
      return expected("text or false for " .. name, content)
    end
  end
  return value
end

---@type moonjar.Check
local function sites(value)
  if value == "sampled" or value == "all" or value == "none" then return value end
  return expected('"sampled", "all" or "none"', value)
end

---@type table<string, moonjar.Check>
local CHECKS = {
  java = text_or_list, classpath = text_or_list, flags = list,
  heap = positive_size, young = positive_size, metaspace = positive_size, direct = size.parse,
  stack = positive_size, ram = positive_size,
  seed = integer(math.mininteger, math.maxinteger, "a whole number"),
  budget = integer(1, math.maxinteger, "a whole number of ticks above zero"),
  stdin = input, stdout = output, stderr = output, cwd = text, env = environment,
  -- The clock counts nanoseconds in 64 bits, which last until 2262.
  start_time = integer(0, 1 << 33, "seconds since 1970"),
  pid = integer(1, 0x7fffffff, "a whole number above zero"),
  seeded_entropy = boolean, real_paths = boolean, real_environment = boolean,
  sites = sites, verdict = boolean, escapes = boolean,
}

---@param name any
local function refuse(name)
  if type(name) ~= "string" then caller.raise 'options have names, as in { heap = "20m" }' end
  local names = fields.names(CHECKS)
  caller.raise("unknown option %s%s", name,
    require "moonjar.spelling".hint(name, names) or ("; the options are " .. table.concat(names, ", ")))
end

---Raises an error that names a bad option.
---@param options any
---@return moonjar.Options copy with sizes in bytes, and `java` and `classpath` as lists
function M.check(options)
  if type(options) ~= "table" then caller.raise("expected a table of options, not %s", caller.show(options)) end
  local checked = {}
  for name, value in pairs(options) do
    if not CHECKS[name] then refuse(name) end
    local good, problem = CHECKS[name](value)
    if problem then caller.raise("%s: %s", name, problem) end
    checked[name] = good
  end
  return checked
end

return M
