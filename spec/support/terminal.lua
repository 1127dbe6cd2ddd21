-- Runs moonjar on a pseudo-terminal, which util-linux's `script` makes, and types at it.
local paths = require "spec.support.paths"
local process = require "spec.support.process"
local utils = require "pl.utils"

local PATIENCE = 30

---@class spec.Terminal
---@field keyboard file*
---@field screen file* what has not been read yet
local Terminal = {}
Terminal.__index = Terminal

---@param sandbox spec.Sandbox its folder, which also keeps the history
---@param command spec.Command moonjar's arguments
---@return spec.Terminal
function Terminal.open(sandbox, command)
  local env = { TERM = "xterm", INPUTRC = "/dev/null", XDG_STATE_HOME = sandbox.root, NO_COLOR = "", SHELL = "/bin/sh" }
  for name, value in pairs(command.env or {}) do env[name] = value end
  local pipe = sandbox:path "screen"
  os.remove(pipe)
  process.check { "mkfifo", pipe }
  local inside = "stty columns 100; exec " .. utils.quote_arg { paths.moonjar, table.unpack(command) }
  local line = process.line { "timeout", tostring(PATIENCE), "script", "-qefc", inside, "/dev/null", env = env }
  line = ("cd %s && exec %s >%s"):format(utils.quote_arg(sandbox.root), line, utils.quote_arg(pipe))
  local keyboard = assert(io.popen(line, "w"))
  return setmetatable({ keyboard = keyboard, screen = assert(io.open(pipe, "rb")) }, Terminal)
end

---Waits until some text is shown.
---@param text string
---@return string shown since the last wait, up to the end of that text
function Terminal:await(text)
  local shown = ""
  while shown:sub(-#text) ~= text do
    shown = shown .. (self.screen:read(1) or error(("never saw %q after:\n%s"):format(text, shown), 2))
  end
  return shown
end

---Types, and waits for an answer.
---@param keys string
---@param answer string
---@return string shown
function Terminal:type(keys, answer)
  self.keyboard:write(keys):flush()
  return self:await(answer)
end

---Waits for the prompt, and then types.
---@param keys string
---@param answer string
---@return string shown
function Terminal:enter(keys, answer)
  self:await "(moonjar) "
  return self:type(keys, answer)
end

---Ends the input, as Ctrl-D does.
function Terminal:__close()
  self.keyboard:close()
  self.screen:close()
end

return Terminal
