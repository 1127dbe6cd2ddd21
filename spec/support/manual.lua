-- Reads the examples on a page of the manual, and does in a sandbox what a reader would do with them.
--
--   a block whose first line is a comment with a file's name    is saved as that file
--   a diff                                                      is applied to the file that it names
--   a console block                                             has its commands run, and their output compared;
--                                                               "..." stands for any text
--   other Lua                                                   is run if it requires moonjar, and else compiled
local assert = require "luassert"
local path = require "pl.path"
local paths = require "spec.support.paths"
local utils = require "pl.utils"

local M = {}

---@class spec.Block
---@field language string
---@field text string

---@param page string from the project's root
---@return spec.Block[]
function M.blocks(page)
  local blocks = {}
  for language, text in utils.readfile(path.join(paths.root, page)):gmatch "\n```(%w*)\n(.-\n)```" do
    blocks[#blocks + 1] = { language = language, text = text }
  end
  return blocks
end

---@param expected string
---@param actual string
---@return boolean
local function matches(expected, actual)
  local pieces, at = require "pl.stringx".split((expected:gsub("%f[^\n%z]%.%.%.\n", "...")), "..."), 1
  for i, piece in ipairs(pieces) do
    local first, last = actual:find(piece, i == #pieces and math.max(at, #actual - #piece + 1) or at, true)
    if not first or i == 1 and first > 1 then return false end
    at = last + 1
  end
  return true
end

---@param sandbox spec.Sandbox
---@param command string
---@return spec.Outcome outcome with both streams in `stdout`
function M.shell(sandbox, command)
  local env = { PATH = path.dirname(paths.moonjar) .. ":" .. os.getenv "PATH" }
  return sandbox:run({ "sh", "-c" }, { "exec 2>&1; " .. command, env = env })
end

---@param sandbox spec.Sandbox
---@param text string
local function replay(sandbox, text)
  for _, step in ipairs(utils.split("\n" .. text:sub(1, -2), "\n$ ", true)) do
    local command, expected = (step .. "\n"):match "^([^\n]+)\n(.*)"
    local actual = command and M.shell(sandbox, command).stdout
    assert(not command or matches(expected, actual), ("$ %s\nshould print:\n%s\nbut printed:\n%s"):format(command,
      expected, actual))
  end
end

---@param sandbox spec.Sandbox
---@param text string
local function patch(sandbox, text)
  local name, lines = text:match "^%-%-%- (%S+)(\n.*)\n$"
  local old, new = lines:gsub("\n%+[^\n]*", ""):gsub("\n.", "\n"), lines:gsub("\n%-[^\n]*", ""):gsub("\n.", "\n")
  local changed, count = utils.readfile(sandbox:path(name)):gsub(utils.escape(old), function() return new end)
  assert.equal(1, count, "the diff must fit one place in " .. name)
  sandbox:write(name, changed)
end

---@param sandbox spec.Sandbox
---@param block spec.Block
function M.follow(sandbox, block)
  local name = block.text:match "^[-/<!]+ ([%w_/.]+%.%a+)[ >-]*\n"
  if block.language == "diff" then
    patch(sandbox, block.text)
  elseif block.language == "console" then
    replay(sandbox, block.text)
  elseif name then
    sandbox:write(name, block.text)
  elseif block.language == "lua" and block.text:find 'require "moonjar"' then
    local outcome = sandbox:moonjar { sandbox:write("example.lua", block.text) }
    assert.equal(0, outcome.code, block.text .. outcome.stderr)
  elseif block.language == "lua" then
    assert(load(block.text))
  end
end

return M
