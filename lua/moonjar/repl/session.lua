-- One session at the prompt. A command's `run` is given it, and does its work through the methods here.
local Console = require "moonjar.repl.console"
local core = require "moonjar.core"
local defer = require "moonjar.defer"
local Journal = require "moonjar.repl.journal"
local scopes = require "moonjar.repl.scope"
local syntax = require "moonjar.repl.syntax"

---@class moonjar.Repl
---@field console moonjar.Console
---@field scope moonjar.Scope
---@field journal moonjar.Journal
---@field points moonjar.Point[] breakpoints, watchpoints and catchpoints
---@field points_made integer
---@field displays { text: string, number: integer }[]
---@field displays_made integer
---@field names table<moonjar.Handle, integer> of the objects that have been shown
---@field names_given integer
---@field launch? moonjar.DebugLaunch what `run` starts again
---@field started_at? moonjar.Event the stop at the top of its main
---@field is_guest? boolean whether the VM is a script's
---@field adopted? moonjar.Vm the latest whose output and faults are attended to
---@field shown? moonjar.Event the latest that the user has been told of
---@field listing? { class: moonjar.Class, next: integer } where `list` goes on
---@field again? string what an empty line does
---@field running? boolean whether a command is running Java
---@field leaving? "quit"|"detach"
local Repl = {}
Repl.__index = Repl

---@param script? moonjar.ScriptEntry
---@return moonjar.Repl
function Repl.new(script)
  local repl = setmetatable({
    console = Console.new(), scope = scopes.new(), journal = Journal.new(script), points = {}, points_made = 0,
    displays = {}, displays_made = 0, names = {}, names_given = 0,
  }, Repl)
  repl.scope.on_assign = function(name)
    if repl.shown == repl:vm().event then repl:say("The program's %s has been changed.", name) end
  end
  return repl
end

---Prints a line.
---@param format string
---@param ... any
function Repl:say(format, ...)
  self.console:write(format:format(...))
end

---Prints a line in a colour. Control characters in it are escaped.
---@param colour "bold"|"faint"|"red"|"green"|"yellow"|"cyan"
---@param format string
---@param ... any
function Repl:say_in(colour, format, ...)
  self.console:write(self.console:paint(colour, require "moonjar.tabulate".cell(format:format(...))))
end

---Ends the command with a message.
---@param format string
---@param ... any
---@return any never
function Repl.refuse(_, format, ...)
  error(format:format(...), 0)
end

---The VM, for a command that needs one.
---@return moonjar.Vm
function Repl:vm()
  return self.scope:vm() or self:refuse "there is no program: give one with start, as in start -cp classes app.Main"
end

---The selected frame, for a command that needs one.
---@return moonjar.Frame frame
---@return integer level
---@return integer thread_id
function Repl:frame()
  local vm, frame, level = self:vm(), self.scope:frame()
  if frame then return frame, level, frame.thread_id end
  return self:refuse(vm:open_machine():result().outcome and "the program has ended, so there is no frame"
    or "there is no frame here: threads lists those that have one"), 0, 0
end

---@param code string plain Lua
---@return function? chunk
---@return string? err
function Repl:compile(code)
  return load(code, "=prompt", "t", self.scope.env)
end

---@param repl moonjar.Repl
---@return string mark that differs once the VM has run or been changed
local function progress(repl)
  local vm = repl.scope:vm()
  return vm and ("%p %d"):format(vm.event, vm:open_machine():result().ticks) or ""
end

---Runs Lua that may change the run, and notes it for `save`.
---@param code string
---@param is_expression? boolean whether its values are wanted
---@return any ...
function Repl:perform(code, is_expression)
  local chunk = assert(self:compile(is_expression and "return " .. code or code))
  local before, is_assertion = progress(self), false
  local results = table.pack(xpcall(chunk, function(problem)
    local raiser = debug.getinfo(3, "S")
    is_assertion = raiser ~= nil and raiser.source:find "/luassert/" ~= nil and not tostring(problem):find "luassert: "
    return problem
  end))
  local statement = is_expression and not self:compile(code) and "_ = " .. code or code
  if results[1] or is_assertion then
    self.journal:add(statement)
  elseif progress(self) ~= before then
    self.journal:add(("pcall(function()\n%s\nend)"):format(statement))
  end
  if not results[1] then error(results[2], 0) end
  return table.unpack(results, 2, results.n)
end

---Performs Lua that runs the program on and returns a stop. The loop reports where that is.
---@param code string
---@return moonjar.Stop
function Repl:go(code)
  local _running <close> = defer(function() self.running = false end)
  self.running = true
  local stop = self:perform(code, true)
  if stop.reason == "interrupt" then
    self.journal:latest().code = ("vm:continue_to(%d) -- Ctrl-C"):format(self:vm():open_machine():result().ticks)
  end
  return stop
end

---Evaluates what the user typed. Only an expression with a call in it can change anything, so only that is noted.
---@param text string
---@return any value
---@return string code that gives the value again, for now
function Repl:evaluate(text)
  if text == "" then self:refuse "expected an expression" end
  local code = syntax.translate(text)
  local chunk, problem = self:compile("return " .. code)
  if not chunk then self:refuse("%s", problem) end
  if not code:gsub("%f[%w]vm:handle%(", ""):find "[%w_%]%)]%s*[(\"'{]" then return assert(chunk)(), code end
  return self:keep(code, (self:perform(code, true)))
end

---Keeps the value of the expression that has just been performed, in `_`.
---@param code string
---@param value any
---@return any value
---@return string code that gives it again, for now
function Repl:keep(code, value)
  self.journal:latest().code, self.scope.own._ = "_ = " .. code, value
  return value, "_"
end

---Gives an object its short name, if it has none.
---@param object moonjar.Handle
---@param code string gives the object, for now
---@return string name such as "$3"
function Repl:name(object, code)
  if not self.names[object] then
    self.names_given = self.names_given + 1
    local variable = "_" .. self.names_given
    self.names[object] = self.names_given
    self.scope:set(variable, object)
    self.journal:add(("%s = %s"):format(variable, code), variable)
  end
  return "$" .. self.names[object]
end

---A value as text, with a short name for each object in it.
---@param value any
---@param code string gives the value, for now
---@param options? moonjar.FormatOptions
---@return string
function Repl:format(value, code, options)
  options = options or {}
  local reach = syntax.literal { depth = options.depth, items = options.items }
  local positions, count = {}, 0
  return (require "moonjar.vm.format".format(self.scope:vm(), value, {
    depth = options.depth, items = options.items, characters = options.characters, descriptor = options.descriptor,
    width = options.width or self.console:width(),
    name = function(object)
      if not positions[object] then count, positions[object] = count + 1, count + 1 end
      local way = ("objects_in(%s, %s)[%d]"):format(code, reach, positions[object])
      return self:name(object, object == value and code or way)
    end,
  }))
end

---A value in a few words: an object is not opened.
---@param value any
---@param code string
---@param descriptor? string
---@return string
function Repl:brief(value, code, descriptor)
  return self:format(value, code, { depth = 0, descriptor = descriptor })
end

---A String is read as Lua text, so this finds the code for its handle.
---@param code string
---@return string?
function Repl:handle_code(code)
  local holder, key = code:match "^(.+)%.([%a_][%w_]*)$"
  if holder then return ("vm:handle(%s, %q)"):format(holder, key) end
  holder, key = code:match "^(.+)(%b[])$"
  if holder then return ("vm:handle(%s, %s)"):format(holder, key:sub(2, -2)) end
  for name, owner, _, is_static in self.scope:java_variables() do
    if name == code then
      local statics = is_static and ("vm:statics(%q)"):format(self:vm():facts(owner).name)
      return ("vm:handle(%s, %q)"):format(statics or core.is_handle(owner) and "this" or "frame", name)
    end
  end
end

---The object that a command is about.
---@param text string an expression
---@return moonjar.Handle object
---@return string code that gives it from now on
function Repl:object(text)
  if text == "" then self:refuse "expected an object, such as a local, Class.field or $1" end
  self:vm()
  local value, code = self:evaluate(text)
  local again = type(value) == "string" and self:handle_code(code)
  if again then value, code = self:evaluate(again) end
  if not core.is_handle(value) then
    local found = type(value) == "table" and "a class or a table" or self:brief(value, code)
    self:refuse("%s is %s, not a Java object", text, found)
  end
  return value, (self:name(value, code):gsub("%$", "_"))
end

---@param text string an expression
---@return string code for the object that it gives
function Repl:object_code(text)
  return (select(2, self:object(text)))
end

---The binary name of a class that the user has named, perhaps without its package.
---@param short string
---@return string? name nil if it is neither loaded nor on the class path
function Repl:class_name(short)
  local vm, names = self:vm(), require "moonjar.names"
  local found = names.ending_in(short, vm:classpath_classes())
  local loaded = vm:find_class(short)
  local facts = loaded and vm:facts(loaded)
  if facts and (not facts.jdk or #found == 0 or facts.name == short or facts.name:find "^java%.") then
    -- The program's own class wins over the JDK's even before it is loaded, and a library's does not.
    local is_shadowed = facts.jdk and #found == 1 and facts.name ~= short and vm:source(found[1])
    return is_shadowed and found[1] or facts.name
  end
  if #found > 1 then self:refuse("%s could be %s", short, table.concat(found, " or ", 1, math.min(#found, 8))) end
  return found[1]
end

---Selects a frame until the program runs on.
---@param level integer
---@param thread_id? integer
function Repl:select(level, thread_id)
  local is_stopped_thread = thread_id == nil or thread_id == self:vm().event.thread_id
  self:perform((is_stopped_thread and "select_frame(%d)" or "select_frame(%d, %d)"):format(level, thread_id))
  self.listing = nil
end

return Repl
