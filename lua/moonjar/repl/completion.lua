-- What Tab offers. It only reads: no function is called, and no class is loaded.
local commands = require "moonjar.repl.commands"
local core = require "moonjar.core"

local M = {}

---Collects the names that start with what has been typed.
---@class moonjar.Offers
---@field stem string the part of the word that stays
---@field prefix string
---@field found table<string, true>
local Offers = {}
Offers.__index = Offers

---@param name any
---@param ending? string
function Offers:add(name, ending)
  if type(name) == "string" and name:sub(1, #self.prefix) == self.prefix then
    self.found[self.stem .. name .. (ending or "")] = true
  end
end

---Offers whole names a package at a time, and simple names once there is a letter to go by.
---@param vm moonjar.Vm
---@param word string
---@param with_unloaded? boolean
function Offers:add_classes(vm, word, with_unloaded)
  local found, after = self.found, #word + 1
  local dotted = word:find "^[^.]+$" and "." .. word
  for _, names in ipairs { vm:classes(), with_unloaded and vm:classpath_classes() or {} } do
    for _, name in ipairs(names) do
      local at = name:find(word, 1, true)
      local simple = at and dotted and select(2, name:find(dotted, 1, true))
      if at == 1 then
        found[name:sub(1, name:find(".", after, true) or -1)] = not name:find("/", 1, true) or nil
      elseif simple and not name:find("[./]", simple + 1) then
        found[name:sub(simple - #word + 1)] = true
      end
    end
  end
end

---@param vm moonjar.Vm
---@param class? moonjar.Handle
---@param kind "fields"|"methods"
---@param with_inherited? boolean
function Offers:add_members(vm, class, kind, with_inherited)
  while class do
    for _, member in ipairs(vm:members(class)[kind]) do self:add(member.name) end
    class = with_inherited and vm:facts(class).super or nil
  end
end

---@param value any
function Offers:add_keys(value)
  if core.is_handle(value) then
    local vm = core.vm_of(value)
    return self:add_members(vm, vm:class_of(value), "fields", true)
  end
  local meta = getmetatable(value) or {}
  if meta.__name == "moonjar.Frame" then
    for key in ("class method line pc locals operands caller"):gmatch "%a+" do self:add(key) end
  end
  for _, holder in ipairs { meta.__index or false, value } do
    local has_keys = type(holder) == "table" or holder == value and meta.__pairs
    for key in pairs(has_keys and holder or {}) do self:add(key) end
  end
end

---@type table<string, fun(offers: moonjar.Offers, repl: moonjar.Repl, word: string, owner: string?)>
local KINDS = {}

function KINDS.command(offers)
  for _, name in ipairs(commands.starting_with "") do offers:add(name, " ") end
end

function KINDS.class(offers, repl, word)
  offers:add_classes(repl:vm(), word, true)
end

function KINDS.place(offers, repl, word, owner)
  local vm, frame = repl:vm(), repl.scope:frame()
  offers:add_classes(vm, word, true)
  offers:add_members(vm, owner and vm:find_class(owner) or not owner and frame and frame.holder or nil, "methods")
end

function KINDS.expression(offers, repl, word, owner)
  local vm = repl.scope:vm()
  if vm and word ~= "" then offers:add_classes(vm, word) end
  if not owner then
    for _, name in ipairs(repl.scope:names()) do offers:add((name:gsub("^_(%d+)$", "$%1"))) end
    return
  end
  local chunk = repl:compile("return " .. require "moonjar.repl.syntax".translate(owner))
  local found, value = pcall(chunk or error)
  if found then offers:add_keys(value) end
end

function KINDS.field(offers, repl, word, owner)
  KINDS.expression(offers, repl, word, owner)
  offers:add_members(repl:vm(), owner and repl:vm():find_class(owner), "fields")
end

function KINDS.file(offers, _, word)
  local folder = word:match "^.*/" or ""
  offers.stem, offers.prefix = folder, word:sub(#folder + 1)
  for _, name in ipairs(require "moonjar.launcher.path_list".names_in(folder .. ".")) do
    if name:sub(1, 1) ~= "." then offers:add(name, require "pl.path".isdir(folder .. name) and "/" or "") end
  end
end

---@param repl moonjar.Repl
---@param word string at the cursor
---@param before string the line up to that word
---@return string[] replacements for the word, sorted
function M.complete(repl, word, before)
  local owner, prefix = word:match "^(.+)[.:]([^.:]*)$"
  prefix = prefix or word
  local offers = setmetatable({ stem = word:sub(1, #word - #prefix), prefix = prefix, found = {} }, Offers)
  local first, rest = before:match "^%s*(%S+)%s(.*)$"
  local command = first and commands.named(first)
  local kind = command and not rest:find "%sif%s" and command.complete or "expression"
  if not before:find "%S" and not owner then KINDS.command(offers, repl, word) end
  if type(kind) == "table" then
    for _, choice in ipairs(rest:find "%S" and {} or kind) do offers:add(choice, " ") end
    kind = kind.after
  end
  -- A command comes before a variable, so that `con` gives `continue`.
  if KINDS[kind] and (before:find "%S" and not (next(offers.found) and word == "") or not next(offers.found)) then
    KINDS[kind](offers, repl, word, owner)
  end
  return require "moonjar.fields".names(offers.found)
end

return M
