-- Prints docs/api.md from the annotations in lua/. Usage, in the project's root: lua5.4 tools/reference.lua
--
-- It lists the functions of `moonjar`, the methods of a vm that are for scripts, and each type that they lead to.
local dir = require "pl.dir"
local List = require "pl.List"
local tablex = require "pl.tablex"
local utils = require "pl.utils"

local OWNERS = { moonjar = "moonjar", Vm = "vm" }

-- A vm's other methods are what its parts call one another by.
local TOPICS = {
  { "Running", "run result input close" },
  { "Stopping", "start continue step next finish stepi continue_to advance break_at on threads repl" },
  { "Java values", "call test class class_of loaders statics handle value hold release scope constants" },
  { "Limits and collections", "memory limit fail gc tlabs holes" },
  { "Where memory goes", "explain histogram instances why retained dominators inspect blocks measure snapshot dump " ..
    "escapes" },
  { "Exploring", "branch sweep checkpoint rewind record reverse_step reverse_continue birth pinned" },
}

-- Types that a script only passes along, or never sees.
local OPAQUE = require "pl.Set" { "Vm", "Machine", "Mark", "Checkpoint", "Moment", "StreamsMark", "Totals", "Repl" }

---The comment before a declaration.
---@class tools.Comment
---@field prose string[]
---@field tags { name: string, rest: string }[]

---Splits "TYPE words" where the type ends: at a space outside brackets that follows no `:`, `,` or `|`.
---@param text string
---@return string type, string words
local function split_type(text)
  local masked = text
  for _, pair in ipairs { "%b()", "%b{}", "%b<>" } do
    masked = masked:gsub(pair, function(inner) return ("x"):rep(#inner) end)
  end
  local space = masked:match "[^:,|]() " or #text + 1
  return text:sub(1, space - 1), (text:sub(space + 1):gsub("^# ", ""))
end

local functions, types = List(), {} ---@type table, table<string, tools.Comment>

---@param comment tools.Comment
---@param code string the line after it
local function declare(comment, code)
  local current
  for _, tag in ipairs(comment.tags) do
    if tag.name == "class" or tag.name == "alias" then
      local name = tag.rest:match "^[%w_.]+"
      types[name] = types[name] or { prose = List(), tags = List() }
      current = types[name]
      if not code:find "^function" then tablex.insertvalues(current.prose, comment.prose) end
    end
    if current and (tag.name == "field" or tag.name == "alias") then table.insert(current.tags, tag) end
  end
  local owner, name, parameters = code:match "^function (%w+)([.:][%w_]+)(%b())"
  if OWNERS[owner] or types["moonjar." .. (owner or "")] and name:find "^:" then
    functions:append { owner = owner, title = (OWNERS[owner] or owner:lower()) .. name, parameters = parameters,
      comment = comment }
  end
end

for _, file in ipairs(List(dir.getallfiles("lua", "*.lua")):sort()) do
  local comment = { prose = List(), tags = List() }
  for line in (utils.readfile(file) .. "\n"):gmatch "([^\n]*)\n" do
    local tag, rest = line:match "^%-%-%-@(%w+) ?(.*)"
    if tag then
      comment.tags:append { name = tag, rest = rest }
    elseif line:find "^%-%-%-" and #comment.tags > 0 then
      comment.tags[#comment.tags].rest = comment.tags[#comment.tags].rest .. " " .. line:match "^%-%-%-%s*(.*)"
    elseif line:find "^%-%-%-" then
      comment.prose:append(line:sub(4))
    else
      declare(comment, line)
      comment = { prose = List(), tags = List() }
    end
  end
end

local lines, wanted = List(), List { "moonjar.Assert", "moonjar.Error" }

---A type as a table's cell. The names in it will be described too.
---@param text string
---@return string
local function type_cell(text)
  for name in text:gmatch "moonjar%.[%w_]+" do
    if types[name] and not OPAQUE[name:match "[^.]*$"] and not wanted:contains(name) then wanted:append(name) end
  end
  return "`" .. text:gsub("moonjar%.", "") .. "`"
end

---@param tag { name: string, rest: string }
---@return string[]? cells
local function to_row(tag)
  if tag.name == "return" then
    local kind, words = split_type(tag.rest)
    return { "returns", type_cell(kind), words }
  end
  local name, rest = tag.rest:match "^(%S+) (.*)"
  if tag.name ~= "param" and tag.name ~= "field" and tag.name ~= "alias" then return nil end
  if name == "private" or name == "package" or name == "protected" then return nil end
  local kind, words = split_type(rest)
  return { tag.name == "alias" and "is" or "`" .. name .. "`", type_cell(kind), words }
end

---@param heading string
---@param comment tools.Comment
local function describe(heading, comment)
  lines:append("\n### " .. heading)
  if #comment.prose > 0 then lines:append("\n" .. table.concat(comment.prose, "\n")) end
  local first = true
  for _, tag in ipairs(comment.tags) do
    local row = to_row(tag)
    if row then
      if first then lines:append "\n| Name | Type | Meaning |\n|---|---|---|" end
      local cells = tablex.imap(function(cell) return (cell:gsub("|", "\\|")) end, row)
      lines:append(("| %s |"):format(table.concat(cells, " | ")))
      first = false
    end
  end
end

---@param each { title: string, parameters: string, comment: tools.Comment }
local function describe_function(each)
  describe(("`%s%s`"):format(each.title, each.parameters), each.comment)
end

---@param owner string
local function describe_functions(owner)
  local own = functions:filter(function(each) return each.owner == owner and not each.title:find ":__" end)
  for _, each in ipairs(own:sort(function(a, b) return a.title < b.title end)) do describe_function(each) end
end

lines:append [[
# Lua reference

`./dev docs` writes this page from the annotations in `lua/`, which an editor shows too. [The Lua API](lua.md) explains
how the parts go together. A `?` marks what may be left out or be nil.

## The module]]
describe_functions "moonjar"
for _, topic in ipairs(TOPICS) do
  lines:append("\n## " .. topic[1])
  for name in topic[2]:gmatch "%S+" do
    local found = functions:filter(function(each) return each.title == "vm:" .. name end)[1]
    describe_function(found or error(("vm:%s is not declared"):format(name)))
  end
end
lines:append "\n## Assertions, options and results"
for _, name in ipairs(wanted) do
  describe(name:sub(#"moonjar." + 1), types[name])
  describe_functions(name:sub(#"moonjar." + 1))
end
print(lines:concat "\n")
