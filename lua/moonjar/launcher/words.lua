-- Splits @argfiles and the variables that hold options into words, as the manual page of `java` describes.
local refusal = require "moonjar.launcher.refusal"

local M = {}

local LARGEST_FILE = 64 * 1024 * 1024
local ESCAPES = { n = "\n", r = "\r", t = "\t", f = "\f" }

---Reads a quoted part of an argfile. The end of the line also ends it, unless a backslash joins the next line.
---@param text string
---@param at integer of the opening quote
---@param pieces string[]
---@return integer after
local function read_quoted(text, at, pieces)
  local quote = text:sub(at, at)
  local plain = "^([^\\\r\n" .. quote .. "]*)(.?)()"
  at = at + 1
  while true do
    local piece, ending, after = text:match(plain, at)
    pieces[#pieces + 1] = piece
    if ending ~= "\\" then return ending == quote and after or after - #ending end
    local escaped = text:sub(after, after)
    if escaped == "\r" or escaped == "\n" then
      at = text:match("^%s*()", after)
    else
      pieces[#pieces + 1] = ESCAPES[escaped] or escaped
      at = after + #escaped
    end
  end
end

---@param text string
---@return string[]
local function split_file(text)
  local words, at = {}, text:find "^\u{FEFF}" and 4 or 1
  while true do
    at = text:match("^%s*()", at)
    if at > #text then return words end
    local pieces = {}
    while text:find("^[^%s#]", at) do
      local plain = text:match("^[^%s#\"']+", at)
      pieces[#pieces + 1] = plain
      at = plain and at + #plain or read_quoted(text, at, pieces)
    end
    if #pieces > 0 then words[#words + 1] = table.concat(pieces) end
    at = text:match("^#[^\r\n]*()", at) or at
  end
end

---@param path string
---@return string[]
function M.from_file(path)
  local file <close> = io.open(path, "rb")
  if not file then refusal.usage("could not open `%s'", path) end
  local text, problem = assert(file):read(LARGEST_FILE + 1)
  if problem then refusal.usage("could not read `%s': %s", path, problem) end
  text = text or ""
  if #text > LARGEST_FILE then refusal.usage("`%s' is larger than %d MB", path, LARGEST_FILE >> 20) end
  if text:find "\0" then refusal.usage("`%s' holds a zero byte; save it as UTF-8", path) end
  return split_file(text)
end

---A variable has quotes, but no escapes or comments.
---@param text string
---@return string[]? words nil if a quote is not closed
function M.from_variable(text)
  local words, at = {}, text:match "^%s*()"
  while at <= #text do
    local word = ""
    while text:find("^%S", at) do
      local _, piece, after = text:match("^([\"'])(.-)%1()", at)
      if not piece then piece, after = text:match("^([^%s\"']+)()", at) end
      if not piece then return nil end
      word, at = word .. piece, after
    end
    words[#words + 1] = word
    at = text:match("^%s*()", at)
  end
  return words
end

return M
