-- Places in the code as people type them, such as `12`, `put` and `Cache:12`, made into what `vm:break_at` takes.
local M = {}

---@param repl moonjar.Repl
---@param short string
---@return string name as it was, if no class is known by it
local function qualify(repl, short)
  return repl:class_name(short) or short
end

---@param repl moonjar.Repl
---@param text string
---@return string place
function M.resolve(repl, text)
  if text == "" or text:find "^%d+$" then
    local frame = repl:frame()
    if frame.line < 0 then repl:refuse("%s has no line numbers: give a method or a pc, as in @8", frame.class) end
    return ("%s:%s"):format(frame.class:match "^.[^$]*", text ~= "" and text or frame.line)
  end
  text = text:gsub("%(%)$", ""):gsub("#", "."):gsub("::", ".")
  if text:find "%.java:%d+$" then return text:match "[^/]*$" end
  local class, line = text:match "^([^:]+)(:%d+)$"
  if class then return qualify(repl, class) .. line end
  local member, pc = text:match "^([^@]*)(@?.*)$"
  local owner, method = member:match "^(.+)%.([^.]+)$"
  if owner then
    local is_constructor = method == "new" or method == owner:match "[^.$]*$"
    return ("%s.%s%s"):format(qualify(repl, owner), is_constructor and "<init>" or method, pc)
  end
  local frame = repl:frame()
  return ("%s.%s%s"):format(frame.class, member ~= "" and member or frame.method, pc)
end

return M
