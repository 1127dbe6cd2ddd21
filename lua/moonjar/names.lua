-- Classes as people name them: often with no package, and with a dot before a nested one.
local M = {}

---@param name string a binary name
---@return string name without its package
function M.simple(name)
  return name:match "^.*%.(.*)" or name
end

---@param short string such as "Row", "Main.Row" or "app.Main$Row"
---@param names string[] binary names
---@return string[] names that it can stand for, each once; one that is spelt the same stands alone
function M.ending_in(short, names)
  local wanted, last, found, seen = "." .. short:gsub("%$", "."), short:match "[^.$]*$", {}, {}
  for _, name in ipairs(names) do
    if name == short then return { name } end
    if name:find(last, -#last, true) and not seen[name] and ("." .. name:gsub("%$", ".")):sub(-#wanted) == wanted then
      found[#found + 1], seen[name] = name, true
    end
  end
  return found
end

---The end of a message about a class that is not among `names`.
---@param short string
---@param names string[]
---@return string
function M.hint(short, names)
  local simple = {}
  for i, name in ipairs(names) do simple[i] = M.simple(name) end
  return require "moonjar.spelling".hint(M.simple(short), simple) or ""
end

return M
