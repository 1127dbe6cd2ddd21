-- The main loop of a script that takes FIRST and COUNT, and makes that many random trials. Each is seeded by its
-- number, which is printed first, so that one which crashes can be repeated alone.
local M = {}

---@generic T
---@param list T[]
---@return T
function M.any(list) return list[math.random(#list)] end

---A number from 0, as likely to be small as large.
---@param most integer
---@return integer
function M.up_to(most) return math.floor((most + 1) ^ math.random()) - 1 end

local LUA_FAULTS = { "attempt to ", "bad argument #%d+ to .*expected, got", "assertion failed", "table index is" }

---Reports an error that is one of Lua's own from inside moonjar, and so says nothing to a user.
---@param problem any
function M.check_error(problem)
  if type(problem) ~= "string" or problem:find "yield" then return end
  for _, pattern in ipairs(LUA_FAULTS) do
    if problem:find("lua/moonjar/[^:]*:%d+: " .. pattern) then io.stderr:write("unclear: ", problem, "\n") end
  end
end

---@param trial fun(number: integer)
function M.run(trial)
  io.stdout:setvbuf "no"
  local first = assert(math.tointeger(tonumber(arg[1])), "expected the first trial's number")
  for number = first, first + (tonumber(arg[2]) or 1) - 1 do
    print(number, "begins")
    math.randomseed(number)
    trial(number)
  end
end

return M
