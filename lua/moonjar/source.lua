-- Java source, given as text or as a path, and the file name that javac wants for it.
local path = require "pl.path"

local M = {}

---@class moonjar.Source
---@field text string
---@field name string its place in a tree of sources, such as "app/Main.java"
---@field first? string the binary name of its first type, which is the one that `java FILE.java` runs
---@field origin? string the file that it came from

local LARGEST = 16 << 20
local NAME = "[%w_$\128-\255]+"
local DECLARING = { class = true, interface = true, enum = true, record = true }

---@param text string
---@param at integer where a comment or a literal may start
---@return integer after
local function skip(text, at)
  local after = text:match("^//[^\r\n]*()", at)
  if text:find("^/%*", at) then after = text:match("%*/()", at + 2) or #text + 1 end
  local quote = text:match('^"""', at) or text:match("^[\"']", at)
  if not quote then return after or at + 1 end
  at = at + #quote
  while at <= #text and text:sub(at, at + #quote - 1) ~= quote do at = at + (text:sub(at, at) == "\\" and 2 or 1) end
  return at + #quote
end

---The words, dots and semicolons that stand outside all brackets, comments and literals.
---@param text string
---@return string[]
local function outer_words(text)
  local words, depth, at = {}, 0, 1
  while at <= #text do
    local word = text:match("^" .. NAME, at) or text:match("^[.;{}()]", at)
    if word == "{" or word == "(" then
      depth = depth + 1
    elseif word == "}" or word == ")" then
      depth = depth - 1
    elseif word and depth == 0 then
      words[#words + 1] = word
    end
    at = word and at + #word or skip(text, at)
  end
  return words
end

---@param text string
---@return string folder of its package, with a slash at the end unless it is empty
---@return string? type its public type, or else its first
---@return string? first
local function find_declarations(text)
  local words, folder, first = outer_words(text), "", nil
  local public, in_package = false, false
  for i, word in ipairs(words) do
    if in_package then
      in_package = word ~= ";"
      folder = folder .. ((word == "." or word == ";") and "/" or word)
    elseif word == "package" then
      in_package = true
    elseif word == "public" then
      public = true
    elseif words[i - 1] ~= "." and words[i - 1] ~= "import" and (words[i + 1] or ""):find(NAME) then
      if DECLARING[word] and public then return folder, words[i + 1], first or words[i + 1] end
      first = first or DECLARING[word] and words[i + 1] or word == "module" and "module-info" or nil
    end
  end
  return folder, first, first
end

---@param file string
---@return string? text
---@return string? err
function M.read_file(file)
  local reader <close>, problem = io.open(file, "rb")
  if not reader then return nil, "cannot read Java source: " .. problem end
  local text, unread = reader:read(LARGEST + 1)
  if unread then return nil, ("cannot read Java source: %s: %s"):format(file, unread) end
  if text and #text > LARGEST then
    return nil, ("%s is larger than %d MB, the limit for Java source"):format(file, LARGEST >> 20)
  end
  return text or ""
end

---@param java string text, or a path that ends in .java
---@param base string where a relative path starts
---@return moonjar.Source?
---@return string? err
function M.read(java, base)
  local text, origin = java, nil
  if java:find "%.java$" and not java:find "[\n{]" then
    origin = path.abspath(java, base)
    local content, problem = M.read_file(origin)
    if not content then return nil, problem end
    text = content
  end
  text = text:gsub("^\u{FEFF}", "")
  local folder, declared, first = find_declarations(text)
  if not origin and not declared then
    return nil, ("expected Java source that declares a class, or a path that ends in .java, not %s"):format(
      require "moonjar.caller".show(java:match "%S[^\n]*" or ""))
  end
  local file = origin and path.basename(origin) or declared .. ".java"
  folder = folder:gsub("^/+", "")
  return { text = text, name = folder .. file, first = first and folder:gsub("/", ".") .. first, origin = origin }
end

return M
