-- A session's breakpoints, watchpoints and catchpoints. Each is kept as the Lua that sets it, to be set again.
local M = {}

---@class moonjar.Point
---@field id? integer|string those that every session starts with have names
---@field kind string
---@field what string as the list shows it
---@field call string the Lua that makes its hook; with a `parameter`, only as far as the handler
---@field parameter? string of the handler
---@field test? string Lua that must hold, whatever the condition
---@field condition? string as it was typed
---@field temporary? boolean
---@field disabled? boolean
---@field of_object? boolean it cannot outlive its VM
---@field hits? integer
---@field hook? moonjar.Hook

---@type table<string, { what: string, call: string }>
M.DEFAULTS = {
  shortage = { what = "the first shortage of memory", call = "vm:break_at_shortage()" },
  uncaught = { what = "an exception that nothing will catch", call = "vm:break_at_uncaught()" },
}

---@param point moonjar.Point
---@return string
local function variable_of(point)
  return (type(point.id) == "string" and "at_" or "hook") .. point.id
end

---@param point moonjar.Point
---@return string
local function code_of(point)
  local condition = point.condition and require "moonjar.repl.syntax".translate(point.condition)
  local test = point.test and condition and ("%s and (%s)"):format(point.test, condition) or point.test or condition
  if not point.parameter then return point.call end
  if not test and point.parameter == "" then return point.call .. ")" end
  return ("%s, function(%s) return %s end)"):format(point.call, point.parameter, test or "true")
end

---@param repl moonjar.Repl
---@param point moonjar.Point
function M.install(repl, point)
  repl:perform(("%s = %s"):format(variable_of(point), code_of(point)))
  point.hook, point.disabled = repl.scope.own[variable_of(point)], nil
  -- The session says so itself, in its own terms.
  point.hook.reported = true
end

---@param repl moonjar.Repl
---@param point moonjar.Point
function M.disable(repl, point)
  if point.hook then repl:perform(variable_of(point) .. ":remove()") end
  point.hook, point.disabled = nil, true
end

---@param repl moonjar.Repl
---@param point moonjar.Point
function M.delete(repl, point)
  M.disable(repl, point)
  table.remove(repl.points, require "pl.tablex".find(repl.points, point))
end

---@param repl moonjar.Repl
---@param point moonjar.Point without its `id` if it is to get the next number
---@return moonjar.Point
function M.add(repl, point)
  local is_numbered = point.id == nil
  point.id, point.hits = point.id or repl.points_made + 1, 0
  M.install(repl, point)
  repl.points[#repl.points + 1] = point
  if is_numbered then repl.points_made = repl.points_made + 1 end
  return point
end

---@param repl moonjar.Repl
---@param id string|integer
---@return moonjar.Point?
function M.find(repl, id)
  for _, point in ipairs(repl.points) do
    if tostring(point.id) == tostring(id) then return point end
  end
end

---@param repl moonjar.Repl
---@param name string one of DEFAULTS
---@return moonjar.Point
function M.add_default(repl, name)
  local default = M.DEFAULTS[name]
  return M.find(repl, name)
    or M.add(repl, { id = name, kind = "Catchpoint", what = default.what, call = default.call })
end

---Sets every point in a new VM.
---@param repl moonjar.Repl
function M.install_all(repl)
  local earlier = repl.points
  repl.points = {}
  for _, point in ipairs(earlier) do
    point.hook, point.hits = nil, 0
    if not point.of_object then repl.points[#repl.points + 1] = point end
    if not point.of_object and not point.disabled then M.install(repl, point) end
  end
  if repl.has_defaults then return end
  repl.has_defaults = true
  M.add_default(repl, "shortage")
  M.add_default(repl, "uncaught")
end

---@class moonjar.Repl
---@field has_defaults? boolean

---@param repl moonjar.Repl
---@param hook? moonjar.Hook
---@return moonjar.Point?
function M.of_hook(repl, hook)
  for _, point in ipairs(hook and repl.points or {}) do
    if point.hook == hook then return point end
  end
end

---@param repl moonjar.Repl
---@param point moonjar.Point that has just stopped the program
function M.hit(repl, point)
  point.hits = point.hits + 1
  if point.temporary then M.delete(repl, point) end
end

---@param repl moonjar.Repl
function M.report_unbound(repl)
  for _, point in ipairs(repl.points) do
    local bound, why = true, nil
    if point.hook then bound, why = point.hook:bound() end
    if not bound then repl:say("Breakpoint %d never bound: %s.", point.id, why) end
  end
end

return M
