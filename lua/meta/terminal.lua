---@meta moonjar.terminal
-- What src/cli/terminal.c gives Lua. Only the executable has this module.
-- luacheck: no unused args

local terminal = {}

---Lets the user edit a line. Tab calls `complete` with the word at the cursor, dots and colons included, and the
---text before that word. Each string that it returns can replace the word; nothing is appended to it.
---@param prompt string
---@param complete? fun(word: string, before: string): string[]?
---@return string|false|nil line false after a trapped Ctrl-C, and nil at the end of input
function terminal.read(prompt, complete) end

---@param line string
---@param path? string a file to add it to as well
function terminal.add_history(line, path) end

---@param path string
---@return true?
---@return string? err
function terminal.load_history(path) end

---While trapped, Ctrl-C cancels the line being edited, or gives the running VM an "interrupt" event, or else
---calls the handler in the midst of whatever Lua is doing. With `true` for a handler, that raises "interrupted".
---@param trapped boolean|function|nil
---@return boolean|function|nil earlier
function terminal.trap_interrupts(trapped) end

---@param file file*
---@return integer? columns nil if the file is not a terminal
function terminal.columns(file) end

return terminal
