-- Writes the command reference into docs/repl.md. Usage, from the root: build/moonjar tools/repl_reference.lua
-- With --check, it only fails if the page is out of date.
local commands = require "moonjar.repl.commands"
local List = require "pl.List"
local utils = require "pl.utils"

local PAGE = "docs/repl.md"

---@param text string
---@return string
local function code(text)
  return "`" .. text:gsub("|", "\\|") .. "`"
end

local lines = List()
for _, group in ipairs(commands.groups()) do
  lines:extend { "", "### " .. group.title, "", "| Command | What it does | Example |", "|---|---|---|" }
  for _, command in ipairs(group) do
    local names = List(command.short or {}):map(code):insert(1, code(List { command.name, command.usage }:concat " "))
    local about = List { command.summary .. ".", command.details }:concat " ":gsub("[|*$<_]", "\\%0")
    lines:append(("| %s | %s | %s |"):format(names:concat ", ", about, code(command.example)))
  end
end

local page = assert(utils.readfile(PAGE))
local before, after = page:match "^(.-<!%-%- Written by [^\n]*\n).-(\n## .*)$"
local written = ("%s%s\n%s"):format(before, lines:concat "\n", after)
if arg[1] ~= "--check" then
  assert(utils.writefile(PAGE, written))
elseif written ~= page then
  error(PAGE .. " is out of date: run build/moonjar tools/repl_reference.lua", 0)
end
