-- Where a session reads and writes: a terminal with line editing, history and colour, or plain streams.
local defer = require "moonjar.defer"

local HISTORY = "/history"
local COLOURS = { bold = 1, faint = 2, red = 31, green = 32, yellow = 33, cyan = 36 }

---@class moonjar.Console
---@field terminal? table only the executable has it
---@field interactive boolean whether someone is typing
---@field history? string the file
---@field latest? string the last line in it
---@field mid_line? boolean whether the program has left a line unfinished
local Console = {}
Console.__index = Console

---@return string? folder for what should outlast a session, private since people type secrets
local function state_folder()
  local home = (os.getenv "HOME" or ""):match "^/.*"
  local base = (os.getenv "XDG_STATE_HOME" or ""):match "^/.*" or home and home .. "/.local/state"
  if not base then return nil end
  require "pl.dir".makepath(base)
  return require "moonjar.core".make_private_folder(base .. "/moonjar") and base .. "/moonjar" or nil
end

---@return moonjar.Console
function Console.new()
  local terminal = package.preload["moonjar.terminal"] and require "moonjar.terminal"
  local interactive = terminal and terminal.columns(io.stdin) and terminal.columns(io.stdout) and true or false
  local folder = interactive and state_folder()
  local console = setmetatable({ terminal = terminal, interactive = interactive }, Console)
  if terminal and folder then
    console.history = folder .. HISTORY
    terminal.load_history(console.history)
  end
  return console
end

---@return integer
function Console:width()
  return self.terminal and self.terminal.columns(io.stdout) or 100
end

---@param colour string
---@param text string
---@param stream? file* by default standard output
---@return string
function Console:paint(colour, text, stream)
  local is_wanted = (os.getenv "NO_COLOR" or "") == "" and os.getenv "TERM" ~= "dumb"
  if not (is_wanted and self.terminal and self.terminal.columns(stream or io.stdout)) then return text end
  return ("\27[%dm%s\27[0m"):format(COLOURS[colour], text)
end

---@param text string a line or more, with no newline at the end
function Console:write(text)
  io.stdout:write(self.mid_line and "\n" or "", text, "\n"):flush()
  self.mid_line = false
end

---@param text string
function Console:complain(text)
  io.stdout:write(self.mid_line and "\n" or ""):flush()
  self.mid_line = false
  io.stderr:write(self:paint("red", text, io.stderr), "\n")
end

---Input that is not typed is shown after the prompt, so that the output reads as a session would.
---@param prompt string
---@param complete? fun(word: string, before: string): string[]?
---@param file? file* in place of standard input
---@return string|false|nil line false after Ctrl-C, and nil at the end
function Console:read(prompt, complete, file)
  if file or not self.interactive then
    local line = (file or io.stdin):read "l"
    line = line and line:gsub("^\u{FEFF}", ""):gsub("\r$", "")
    if line then self:write(prompt .. line) end
    return line
  end
  if self.mid_line then self:write "" end
  local line = self.terminal.read(self:paint("bold", prompt):gsub("\27%[%d+m", "\1%0\2"), complete)
  if line == nil then self:write "" end
  if line and line:find "%S" and line ~= self.latest then
    self.latest = line
    self.terminal.add_history(line, self.history)
  end
  return line
end

---Makes Ctrl-C call `handler` while Lua runs, until what this returns is closed.
---@param handler function
---@return table closer
function Console:trap_interrupts(handler)
  local terminal = self.terminal
  local outer = terminal and terminal.trap_interrupts(handler)
  return defer(function() if terminal then terminal.trap_interrupts(outer) end end)
end

return Console
