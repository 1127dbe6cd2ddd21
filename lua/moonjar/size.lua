-- Sizes, as people write them and as they like to read them. A kilobyte is 1024 bytes, as in `java`'s options.
local caller = require "moonjar.caller"

local M = {}

local UNITS = { "KB", "MB", "GB", "TB" }

local FACTORS = { [""] = 1, b = 1, byte = 1, bytes = 1 }
for power, unit in ipairs(UNITS) do
  local letter = unit:sub(1, 1):lower()
  for _, ending in ipairs { "", "b", "ib" } do FACTORS[letter .. ending] = 1 << 10 * power end
end

---@alias moonjar.Size number|string bytes, or text such as "20m", "20 MB" or "1.5g"

---@param size any
---@return integer? bytes rounded down
---@return string? err
function M.parse(size)
  local amount = size
  if type(size) == "string" then
    local digits, unit = size:lower():match "^%s*(%d*%.?%d+)%s*(%a*)%s*$"
    amount = FACTORS[unit] and tonumber(digits) * (FACTORS[unit] + 0.0)
  end
  local bytes = type(amount) == "number" and amount >= 0 and math.tointeger(amount // 1)
  if bytes then return bytes end
  return nil, ('%s is not a size: expected bytes, or text such as "20m", "20 MB" or "1.5g"'):format(caller.show(size))
end

---@param bytes integer
---@return string text such as "512 B" or "19.4 MB"
function M.format(bytes)
  local amount, unit = bytes, nil ---@type number, string?
  for _, larger in ipairs(UNITS) do
    if math.abs(amount) < 1023.95 then break end
    amount, unit = amount / 1024, larger
  end
  return unit and ("%.1f %s"):format(amount, unit) or ("%d B"):format(bytes)
end

return M
