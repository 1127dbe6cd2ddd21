-- The Lua that a session has run, from which `save` makes a script.
--
-- Whatever changes the run is done by running a line that is noted here, so the script cannot differ from the session.
local syntax = require "moonjar.repl.syntax"

---@class moonjar.JournalEntry
---@field code string|fun(folder: string): string a function writes paths for a script in that folder
---@field defines? string it only gives a value this name, and is left out unless a later entry uses that

---@class moonjar.Journal
---@field entries moonjar.JournalEntry[]
---@field script? moonjar.ScriptEntry how the session was reached, if from a script
local Journal = {}
Journal.__index = Journal

---@param script? moonjar.ScriptEntry
---@return moonjar.Journal
function Journal.new(script)
  return setmetatable({ entries = {}, script = script }, Journal)
end

---@param code string|fun(folder: string): string
---@param defines? string
function Journal:add(code, defines)
  self.entries[#self.entries + 1] = { code = code, defines = defines }
end

---@return moonjar.JournalEntry
function Journal:latest()
  return self.entries[#self.entries]
end

---@param file string an absolute path
---@param folder string
---@return string path from the folder if the file is in it, so that the two can be moved together
function Journal.relative(file, folder)
  if file == folder then return "." end
  return file:sub(1, #folder + 1) == folder .. "/" and file:sub(#folder + 2) or file
end

---@param folder string
---@return table lines a pl.List
function Journal:needed_lines(folder)
  local lines, used = require "pl.List"(), {}
  for i = #self.entries, 1, -1 do
    local entry = self.entries[i]
    if not entry.defines or used[entry.defines] then
      local code = type(entry.code) == "function" and entry.code(folder) or entry.code --[[@as string]]
      if entry.defines then used[entry.defines] = nil end
      for name in (entry.defines and code:match "=(.*)" or code):gmatch "%f[%w_]_%d*%f[^%w_]" do used[name] = true end
      lines:append(code:find "^%(" and ";" .. code or code)
    end
  end
  return lines:reverse()
end

---@param folder string where the script will be
---@param result? moonjar.Result the run so far
---@return string
function Journal:to_script(folder, result)
  local lines, script = self:needed_lines(folder), self.script
  if result then
    lines:append(("\n-- The session was at tick %d, with the fingerprint %s."):format(result.ticks, result.fingerprint))
    lines:append 'print(("tick %d, fingerprint %s"):format(vm:result().ticks, vm:result().fingerprint))'
  end
  local heading = "-- A session of moonjar debug. Names, the frame's variables too, mean what they did at the prompt.\n"
  if not script then
    return ('%slocal _ENV = require "moonjar.repl".variables()\n\n%s\n'):format(heading, lines:concat "\n")
  end
  local entry = { file = Journal.relative(script.file, folder), args = script.args, prompt = script.prompt }
  return ('%srequire "moonjar.repl".enter(%s, function(_ENV)\n%s\nend)\n'):format(heading, syntax.literal(entry),
    lines:concat "\n")
end

return Journal
