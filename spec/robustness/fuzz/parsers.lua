-- The main loop of a fuzz target in Lua. It runs in a scratch folder, and takes libFuzzer's options.
local core = require "moonjar.core"
local dir = require "pl.dir"
local paths = require "spec.support.paths"
local utils = require "pl.utils"

local M = {}

local MOST_SECONDS = 10 -- of CPU, for one input

---@class spec.Parser
---@field seeds string[]
---@field read fun(text: string)

---Calls a function that may refuse its input, but only with an error that points at the caller and nowhere else.
---@param attempt function
---@param ... any
---@return any result nil if it refused
function M.try(attempt, ...)
  local ok, result = pcall(attempt, ...)
  if ok then return result end
  local cause = tostring(result):match "^[^:]*fuzz/%a+%.lua:%d+: (.+)"
  assert(cause and not cause:find "%.lua:%d+: ", "unclear: " .. tostring(result))
end

---Whether an input is one of the few that get a slow test too. The same input always gets the same answer.
---@param text string
---@return boolean
function M.is_chosen(text) return core.hash(text):byte(-1) == ("0"):byte() and core.hash(text):byte(-2) % 4 == 0 end

---libFuzzer cannot see what Lua compares, so it is given the short strings in the source.
---@param sources string[] patterns, from lua/moonjar
local function write_dictionary(sources)
  local file <close> = assert(io.open("dictionary", "w"))
  for _, source in ipairs(sources) do
    for name in require "pl.List"(dir.getallfiles(paths.root .. "/lua/moonjar", "*/" .. source)):sort():iter() do
      for word in assert(utils.readfile(name)):gmatch '"([%w_:=@.+*-][%w_:=@.+*/-]*)"' do
        if #word < 40 then file:write('"', word, '"\n') end
      end
    end
  end
end

---An input's first byte chooses the parser that gets the rest.
---@param parsers spec.Parser[]
---@param sources string[] of the parsers
function M.fuzz(parsers, sources)
  dir.makepath "seeds"
  for kind, parser in ipairs(parsers) do
    for i, seed in ipairs(parser.seeds) do
      assert(utils.writefile(("seeds/%d-%d"):format(kind, i), string.char(kind - 1) .. seed, true))
    end
  end
  write_dictionary(sources)
  require "libfuzzer"(function(input)
    local start = os.clock()
    parsers[(input:byte() or 0) % #parsers + 1].read(input:sub(2))
    assert(os.clock() - start < MOST_SECONDS, "it took too long")
  end, "-dict=dictionary", "-close_fd_mask=1", table.unpack(arg))
end

return M
