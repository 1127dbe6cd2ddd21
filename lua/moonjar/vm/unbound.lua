-- Says why a breakpoint has not bound, and what was nearest to it.
local fields = require "moonjar.fields"
local spelling = require "moonjar.spelling"

local M = {}

---@param wanted string
---@param names string[]
---@return string hint
local function suggest(wanted, names)
  for _, name in ipairs(names) do
    if name:match "[^.$]*$" == wanted:match "[^.$]*$" and not wanted:find "%.java$" then
      return ("; did you mean %s?"):format(name)
    end
  end
  return spelling.hint(wanted, names) or ""
end

---@param vm moonjar.Vm
---@param filter moonjar.Filter
---@return moonjar.Handle[] classes that are loaded, and that the place is about
---@return string[] others the names of the other classes or files, the program's own first
local function find_classes(vm, filter)
  local found, own, jdk, seen = {}, {}, {}, {}
  local wanted = filter.class or filter.file:match "[^/]*$"
  for _, class in ipairs(vm:open_machine():classes()) do
    local facts = vm:facts(class)
    local name = filter.file and (facts.file or "") or facts.name
    if name == wanted or filter.line and filter.class and name:sub(1, #wanted + 1) == wanted .. "$" then
      found[#found + 1] = class
    elseif not seen[name] and not facts.hidden and not facts.component then
      table.insert(facts.jdk and jdk or own, name)
    end
    seen[name] = true
  end
  return found, table.move(jdk, 1, #jdk, #own + 1, own)
end

---@param machine moonjar.Machine
---@param classes moonjar.Handle[]
---@param filter moonjar.Filter
---@return integer? nearest line or pc
---@return table<string, true> methods by name
local function find_nearest(machine, classes, filter)
  local key, nearest, methods = filter.line and "line" or "pc", nil, {}
  local wanted = (filter[key] or 0) + 0.25 -- so that the later of two wins a tie
  for _, class in ipairs(classes) do
    for _, method in ipairs(machine:methods(class)) do
      methods[method.name] = true
      local is_searched = filter.line or method.name == filter.method
      for _, instruction in ipairs(is_searched and machine:instructions(class, method.index) or {}) do
        local here = instruction[key]
        if here >= 0 and (not nearest or math.abs(here - wanted) < math.abs(nearest - wanted)) then nearest = here end
      end
    end
  end
  return nearest, methods
end

---@param vm moonjar.Vm
---@param filter moonjar.Filter
---@return string
function M.explain(vm, filter)
  local classes, others = find_classes(vm, filter)
  local name = filter.class or filter.file --[[@as string]]
  if #classes == 0 then
    return ("no class %s %s has been loaded%s"):format(filter.file and "from" or "called", name, suggest(name, others))
  end
  local nearest, methods = find_nearest(vm:open_machine(), classes, filter)
  if filter.line then
    if not nearest then return ("%s was compiled without line numbers"):format(name) end
    return ("no class that has been loaded has code at line %d of %s; the nearest is line %d")
      :format(filter.line, name, nearest)
  end
  if not methods[filter.method] then
    local choices = fields.choices(filter.method, fields.names(methods))
    return ("%s declares no method %s%s"):format(name, filter.method, choices)
  end
  if not nearest then return ("%s.%s is native or abstract"):format(name, filter.method) end
  return ("no instruction of %s.%s starts at %d; the nearest is at %d")
    :format(name, filter.method, filter.pc or 0, nearest)
end

return M
