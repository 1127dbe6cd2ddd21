-- What is typed at the prompt is Lua, with a few of Java's and gdb's spellings. This makes plain Lua of it.
local M = {}

M.KEYWORDS = {}
for word in ([[and break do else elseif end false for function goto if in local nil not or repeat return then true until
  while]]):gmatch "%a+" do M.KEYWORDS[word] = true end

local OPERATORS = { ["!="] = "~=", ["&&"] = " and ", ["||"] = " or " }

---@param text string
---@param at integer
---@return integer? after the string or comment that starts there
local function skip_literal(text, at)
  local level, inside = text:match("^%-%-%[(=*)%[()", at)
  if not level then level, inside = text:match("^%[(=*)%[()", at) end
  if level then return text:match("%]" .. level .. "%]()", inside) or #text + 1 end
  local quote = text:match("^[\"']", at)
  if not quote then return text:match("^%-%-[^\n]*()", at) end
  repeat at = at + (text:sub(at, at) == "\\" and 2 or 1) until at > #text or text:sub(at, at) == quote
  return at + 1
end

---@param name string
---@return boolean
local function is_lua_name(name)
  return name:find "^[%a_][%w_]*$" ~= nil and not M.KEYWORDS[name]
end

---@param code string with no string or comment in it
---@return string
local function translate_code(code)
  return (code:gsub("[!&|][=&|]", OPERATORS):gsub("!", " not "):gsub("%f[%w_$]%$(%d+)", "_%1")
    :gsub("(%.+)([%a_$\128-\255][%w_$\128-\255]*)", function(dots, name)
      return dots == "." and not is_lua_name(name) and ("[%q]"):format(name) or nil
    end):gsub("%f[%w_$\128-\255\"][%a_\128-\255][%w_$\128-\255]*", function(name)
      return name:find "[$\128-\255]" and ("_ENV[%q]"):format(name) or nil
    end))
end

---Turns `$3` into `_3`; `!=`, `&&`, `||` and `!` into Lua's operators; and names such as `this$0` into indexing.
---@param text string
---@return string
function M.translate(text)
  local pieces, start, at = {}, 1, 1
  while at <= #text do
    local after = skip_literal(text, at)
    if after then
      pieces[#pieces + 1] = translate_code(text:sub(start, at - 1)) .. text:sub(at, after - 1)
      start = after
    end
    at = after or at + 1
  end
  return table.concat(pieces) .. translate_code(text:sub(start))
end

---Each line is a chunk of its own, so a local would be lost at once. It becomes a variable of the prompt's.
---@param code string
---@return string
function M.without_local(code)
  local names, rest = code:match "^local%s+([%w_%s,<>]+)(=.*)$"
  if code:find "^local%s+function%s" then return (code:gsub("^local%s+", "")) end
  return names and names:gsub("%s*<%s*%a+%s*>", "") .. rest or code
end

---@param value any a string, number or boolean, or a list or record of them
---@return string code that is that value
function M.literal(value)
  if type(value) == "string" then return require "moonjar.caller".show(value) end
  if type(value) ~= "table" then return tostring(value) end
  local parts = {}
  for i, item in ipairs(value) do parts[i] = M.literal(item) end
  for _, key in ipairs(#value == 0 and require "moonjar.fields".names(value) or {}) do
    parts[#parts + 1] = (is_lua_name(key) and key or "[" .. M.literal(key) .. "]") .. " = " .. M.literal(value[key])
  end
  return #parts == 0 and "{}" or "{ " .. table.concat(parts, ", ") .. " }"
end

---Splits text into words as a shell does, with quotes and backslashes but no expansion.
---@param text string
---@return string[]
function M.words(text)
  return require "moonjar.launcher.words".from_variable(text) or error("a quote is not closed", 0)
end

return M
