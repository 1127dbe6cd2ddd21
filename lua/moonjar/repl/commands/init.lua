-- The table of commands. Parsing, completion, `help` and the reference in docs/repl.md all come from it.
local caller = require "moonjar.caller"

local M = {}

---@alias moonjar.Completion "expression"|"field"|"place"|"class"|"file"|"command"

---@class moonjar.ReplCommand
---@field name string
---@field run fun(repl: moonjar.Repl, text: string) is given what follows the name
---@field short? string[] other names
---@field usage? string what follows the name; a command without one takes nothing
---@field summary? string
---@field details? string
---@field example? string
---@field complete? moonjar.Completion|{ [integer]: string, after: moonjar.Completion? } what Tab offers, or first words
---@field repeats? boolean|"bare" whether an empty line does it again, and then whether without its arguments

---@class moonjar.ReplGroup
---@field title string
---@field [integer] moonjar.ReplCommand

local GROUPS = { "running", "stopping", "stack", "code", "seeing", "memory", "time", "session" }

---@type moonjar.ReplGroup
local added = { title = "Your own" }

---@return moonjar.ReplGroup[]
function M.groups()
  local groups = {}
  for i, name in ipairs(GROUPS) do groups[i] = require("moonjar.repl.commands." .. name) end
  groups[#groups + 1] = added[1] and added or nil
  return groups
end

---@param word string a name or a short form
---@return moonjar.ReplCommand? command the user's, if they have replaced ours
function M.named(word)
  local found
  for _, group in ipairs(M.groups()) do
    for _, command in ipairs(group) do
      if command.name == word or require "pl.tablex".find(command.short or {}, word) then found = command end
    end
  end
  return found
end

---@param prefix string
---@return string[] names sorted
function M.starting_with(prefix)
  local names = {}
  for _, group in ipairs(M.groups()) do
    for _, command in ipairs(group) do names[command.name] = command.name:sub(1, #prefix) == prefix or nil end
  end
  return require "moonjar.fields".names(names)
end

---Adds a command to every prompt, in place of any with its name.
---@param command moonjar.ReplCommand
function M.add(command)
  local fields = require "moonjar.fields"
  local text, any = fields.text, fields.any
  local checked = fields.check("a command", command, {
    name = text, run = any, short = any, usage = text, summary = text, details = text, example = text, complete = any,
    repeats = any,
  })
  if not (checked.name or ""):find "^%a[%w_-]*$" then
    caller.raise 'a command needs a name of one word, as in name = "sizes"'
  end
  if type(checked.run) ~= "function" then caller.raise "a command needs run = function(repl, text) ... end" end
  if type(checked.short or {}) ~= "table" then caller.raise "short: expected a list of names" end
  checked.usage = checked.usage or "[TEXT]"
  local earlier = require "pl.tablex".find_if(added, function(other) return other.name == checked.name end)
  added[earlier or #added + 1] = checked
end

return M
