-- Plain values as text, for their way from one process to another. Integers stay integers, strings may hold any
-- bytes, and tables keep their cycles and what `tostring` says of them.
local M = {}

local SCALAR = { ["nil"] = true, boolean = true, number = true, string = true }

---@param root table
---@param lenient? boolean leave out what is not plain, instead of raising an error
---@return string chunk
function M.encode(root, lenient)
  local tables, numbers, lines = {}, {}, {}
  local function expression(value)
    if SCALAR[type(value)] then return ("%q"):format(value) end
    if type(value) == "table" and not rawget(value, "listeners") then
      if not numbers[value] then
        tables[#tables + 1] = value
        numbers[value] = #tables
      end
      return ("t[%d]"):format(numbers[value])
    end
    if lenient then return nil end
    local name = ({ table = "a vm", userdata = tostring(value) })[type(value)] or ("a " .. type(value))
    error(("a branch can return only plain values, not %s; vm:value copies a Java object"):format(name), 0)
  end
  expression(root)
  for number, each in ipairs(tables) do
    for key, value in pairs(each) do
      key, value = expression(key), expression(value)
      if key and value then lines[#lines + 1] = ("t[%d][ %s ]=%s"):format(number, key, value) end
    end
    local metatable = getmetatable(each)
    if type(metatable) == "table" and metatable.__tostring then
      lines[#lines + 1] = ("printed(t[%d],%q)"):format(number, tostring(each))
    end
  end
  return ("local t={} for i=1,%d do t[i]={} end\n%s\nreturn t[1]"):format(#tables, table.concat(lines, "\n"))
end

---@param value table
---@param text string
local function printed(value, text)
  setmetatable(value, { __tostring = function() return text end })
end

---@param chunk string
---@return table
function M.decode(chunk)
  return assert(load(chunk, "=reply", "t", { printed = printed }))()
end

return M
