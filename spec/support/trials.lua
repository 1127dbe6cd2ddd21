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

local LUA_FAULTS = { "attempt to ", "bad argument #%d+ to .*expected, got", "assertion failed", "table index is",
  "bad argument #%d+ to .*no integer rep", "'for' %a+ ?%a* must be", "stack overflow" }

---Reports an error that is one of Lua's own from inside moonjar, and so says nothing to a user.
---@param problem any
function M.check_error(problem)
  if type(problem) ~= "string" or problem:find "yield" then return end
  for _, pattern in ipairs(LUA_FAULTS) do
    if problem:find("lua/moonjar/[^:]*:%d+: " .. pattern) or problem:find("/pl/[^:]*:%d+: " .. pattern) then
      io.stderr:write("unclear: ", problem, "\n")
    end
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

-- Other scripts take STRIDE and the names of parts, and try every STRIDE-th of all the cases that there are.

M.CHORES = { "loading", "dynamic", "handles", "reflection", "exceptions", "threads", "references", "natives" }

local MOST_SHOWN = 20
local total, failed = 0, 0

---Reads such a script's arguments. The seed decides where the strides start.
---@return integer stride
---@return fun(part: string): boolean is_chosen
function M.choices()
  io.stdout:setvbuf "no"
  math.randomseed(tonumber(os.getenv "MOONJAR_SEED") or 1)
  local parts = require "pl.Set" { table.unpack(arg, 2) }
  return assert(math.tointeger(tonumber(arg[1])), "expected a stride"), function(part)
    return #arg == 1 or parts[part] ~= nil
  end
end

---Lua, Penlight and the dynamic loader take some files for missing when they lack the memory to open them.
---@param message string
---@return boolean
function M.names_shortage(message)
  message = message:lower()
  return (message:find "memory" or message:find "malloc" or message:find "cannot allocate"
    or message:find "module '.*' not found" or message:find "error loading module"
    or message:find "cannot %a+ shared object" or message:find "requires luafilesystem") ~= nil
end

---@param name string
---@param count integer of trials
---@param failures any[]
function M.report(name, count, failures)
  total, failed = total + count, failed + #failures
  if count > 0 then print(("%8d trials, %d failures: %s"):format(count, #failures, name)) end
  for i = 1, #failures, 1 + #failures // MOST_SHOWN do print(failures[i]) end
end

function M.finish()
  print(("%8d trials in all"):format(total))
  assert(failed == 0, "some went wrong")
end

return M
