-- The prompt: its loop, and how it tells a command from Lua. docs/repl.md is the manual.
local commands = require "moonjar.repl.commands"
local syntax = require "moonjar.repl.syntax"

local M = {}

local PROMPT, MORE = "(moonjar) ", "      ... "

---What `_ENV` is at the prompt, for a saved script.
---@return table
function M.variables()
  return require "moonjar.repl.scope".new().env
end

---Runs a script up to where a prompt was opened in it, and calls `session` in place of that prompt.
---@param entry moonjar.ScriptEntry
---@param session fun(variables: table)
function M.enter(entry, session)
  return require "moonjar.repl.scripts".replay(entry, session)
end

---`next`, `list` and `n` are also good names for variables. They are such when an operator follows.
---@param repl moonjar.Repl
---@param line string
---@return moonjar.ReplCommand? command
---@return string arguments
local function find_command(repl, line)
  local word, rest = line:match "^([%a?][%w_-]*)%s+(.*)$"
  if not word then word, rest = line:match "^[%a?][%w_-]*$", "" end
  if not word or rest:find "^[=,]" then return nil, "" end
  local command = commands.named(word)
  if command and (command.name == "input" or not rest:find "^[-+*/%%<>~!.&|]+=?%s") then return command, rest end
  local first = word:match "^[%w_]*"
  if syntax.KEYWORDS[first] or select(2, repl.scope:get(first)) then return nil, "" end
  local matches = commands.starting_with(word)
  if #matches == 1 then return commands.named(matches[1]), rest end
  if #matches > 1 then repl:refuse("%s could be %s", word, table.concat(matches, " or ")) end
  local hint = require "moonjar.spelling".hint(word, commands.starting_with "")
    or require "moonjar.spelling".hint(word, repl.scope:names())
  return repl:refuse("there is no command or variable %s%s", word, hint or "; help lists the commands"), ""
end

---Runs a line of Lua, and those that complete it, and prints its values.
---@param repl moonjar.Repl
---@param text string
---@param read fun(prompt: string): string|false|nil
local function run_lua(repl, text, read)
  text = text:gsub("^return%s+", "")
  while true do
    local code = syntax.without_local(syntax.translate(text))
    if repl:compile("return " .. code) then return require "moonjar.repl.commands.seeing".show_values(repl, text) end
    local chunk, problem = repl:compile(code)
    -- In a saved script, more lines will follow one that ends with a `return`.
    if chunk and not repl:compile(code .. "\ndo end") then code = ("(function() %s\nend)()"):format(code) end
    if chunk then return repl:perform(code) end
    local is_unfinished = ("%s %s"):format(problem, select(2, repl:compile("return " .. code))):find "<eof>%f[ \0]"
    local more = is_unfinished and not (problem or ""):find "<eof> expected" and read(MORE)
    if more == false and is_unfinished and repl.console.interactive then return end
    if not more then repl:refuse("%s", problem) end
    text = text .. "\n" .. more
  end
end

---@param repl moonjar.Repl
---@param line string
---@param read fun(prompt: string): string|false|nil
local function interpret(repl, line, read)
  line = line:match "^%s*(.*%S)" or repl.again
  repl.again = nil
  if not line or line:find "^#%s" or line == "#" then return end
  local command, arguments = find_command(repl, line)
  if not command then return run_lua(repl, line, read) end
  if (command.usage or "") == "" and arguments ~= "" then repl:refuse("%s takes nothing after it", command.name) end
  repl.again = command.repeats and (command.repeats == "bare" and command.name or line) or nil
  command.run(repl, arguments)
end

---Shows the error of something that failed. The session goes on.
---@param repl moonjar.Repl
---@param action function
---@param ... any
local function attempt(repl, action, ...)
  local ok, problem = pcall(action, repl, ...)
  if ok then return end
  repl.again = nil
  local shown, message = pcall(tostring, problem)
  message = shown and message:gsub("^prompt:%d+: ", ""):gsub("^lua/moonjar/[%w/_]+%.lua:%d+: ", "") or "an error"
  repl.console:complain(message)
end

---Reads and runs lines to their end, or until the user leaves.
---@param repl moonjar.Repl
---@param file? file* in place of standard input
function M.read_all(repl, file)
  local report = require "moonjar.repl.stops".report
  local function complete(word, before) return require "moonjar.repl.completion".complete(repl, word, before) end
  local function read(prompt) return repl.console:read(prompt, complete, file) end
  local function one_line()
    attempt(repl, report)
    local line = read(PROMPT)
    if line and (not file or line:find "%S") then attempt(repl, interpret, line, read) end
    return line ~= nil and not repl.leaving
  end
  -- Ctrl-C may come between two attempts.
  repeat
    local ok, goes_on = pcall(one_line)
    if not ok and goes_on ~= "interrupted" then error(goes_on, 0) end
  until not goes_on
end

---Gives the user the prompt, until they leave it.
---@param repl moonjar.Repl
function M.interact(repl)
  local asked_at
  -- A handler is given the chance to return, so that the program stops in good order. A second Ctrl-C ends it.
  local _trap <close> = repl.console:trap_interrupts(function()
    local vm = repl.running and repl.scope:vm()
    if not vm or asked_at == vm.event then error("interrupted", 0) end
    asked_at = vm.event
    vm:open_machine():interrupt()
  end)
  M.read_all(repl)
end

return M
