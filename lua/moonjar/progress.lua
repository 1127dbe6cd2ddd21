-- One line on a terminal that says how long work is getting on. Elsewhere, and for the first second, it shows nothing.
--
--   local line <close> = progress.start()
--   for i = 1, count do line:update("trial %d of %d", i, count) end
local M = {}

local PATIENCE, INTERVAL = 1, 0.1 -- seconds
local ERASE = "\r\27[K"
local MOST_COLUMNS, BAR_COLUMNS = 78, 30

---@class moonjar.Progress
---@field due number when the line is next drawn; never, if there is no terminal
---@field shown? boolean
local Progress = {}
Progress.__index = Progress

---@return boolean
function M.visible()
  return os.getenv "TERM" ~= "dumb" and require "term".isatty(io.stderr)
end

---Shows a line at once, for work that is sure to be long and gives no news meanwhile.
---@param format string
---@param ... any
function Progress:show(format, ...)
  if self.due == math.huge then return end
  io.stderr:write(ERASE, format:format(...):sub(1, MOST_COLUMNS), "\r")
  self.shown, self.due = true, require "system".monotime() + INTERVAL
end

---Cheap enough to call at each step of the work.
---@param format string
---@param ... any
function Progress:update(format, ...)
  if self.due ~= math.huge and require "system".monotime() >= self.due then self:show(format, ...) end
end

---Updates it with a bar.
---@param done integer
---@param total integer
---@param things string what is counted
function Progress:bar(done, total, things)
  if self.due == math.huge then return end
  self:update("[%-" .. BAR_COLUMNS .. "s] %d of %d %s", ("#"):rep(BAR_COLUMNS * done // total), done, total, things)
end

---Erases the line, as before other output. The next update draws it again.
function Progress:clear()
  if self.shown then io.stderr:write(ERASE) end
  self.shown = false
end

Progress.__close = Progress.clear

---@return moonjar.Progress
function M.start()
  return setmetatable({ due = M.visible() and require "system".monotime() + PATIENCE or math.huge }, Progress)
end

return M
