-- Commands that show and change values.
local core = require "moonjar.core"
local syntax = require "moonjar.repl.syntax"

local WHOLE = { depth = 4, items = 1000, characters = 100000 }

---Lua has only integers and floats, so a char or a float is known by what holds it.
---@param repl moonjar.Repl
---@param code string
---@return string? descriptor
local function declared_type(repl, code)
  local holder, key = code:match "^([%w_.]+)%.([%w_]+)$"
  holder = holder or code:match "^([%w_.]+)%b[]$"
  if not holder then return not repl.scope.declared[code] and select(2, repl.scope:find_java(code)) or nil end
  local object = assert(repl:compile("return " .. holder))()
  if not core.is_handle(object) then return nil end
  local vm = core.vm_of(object)
  local facts = vm:facts(vm:class_of(object))
  if facts.component then return not key and facts.name:sub(2) or nil end
  return key and vm:open_machine():field(object, key).descriptor
end

---@param repl moonjar.Repl
---@param text string an expression
---@param options? table
---@return string
local function show(repl, text, options)
  local value, code = repl:evaluate(text)
  options = require "pl.tablex".copy(options or {})
  options.descriptor = type(value) == "number" and declared_type(repl, code) or nil
  return repl:format(value, code, options)
end

---@param repl moonjar.Repl
---@param text string
local function print_value(repl, text)
  local expression, whole = text:gsub("^%-all%s+", "")
  local options = whole > 0 and require "pl.tablex".copy(WHOLE) or {}
  options.width = options.width or repl.console:width() - #expression - #" = "
  local ok, shown = pcall(show, repl, expression, options)
  if ok then return repl:say("%s = %s", expression, shown) end
  local is_call = expression:find "%)$" and (tostring(shown):find "use vm:call" or tostring(shown):find "to call a")
  error(is_call and ("print runs no Java; try: call %s"):format(expression) or shown, 0)
end

---@param repl moonjar.Repl
local function locals(repl)
  local frame, count = repl:frame(), 0
  local descriptors = {}
  for _, variable in ipairs(frame.variables) do descriptors[variable.name or variable.slot] = variable.descriptor end
  for key, value in pairs(frame.locals) do
    local code = ("frame.locals[%s]"):format(syntax.literal(key))
    local text = repl:format(value, code, { depth = 1, items = 5, descriptor = descriptors[key] })
    repl:say("%s = %s", type(key) == "string" and require "moonjar.tabulate".cell(key) or code, text)
    count = count + 1
  end
  if count == 0 then repl:say "No local has a value here." end
end

---@param repl moonjar.Repl
---@param display { text: string, number: integer }
local function show_display(repl, display)
  local ok, text = pcall(show, repl, display.text)
  if text == "interrupted" then error(text, 0) end
  repl:say("%d: %s = %s", display.number, display.text, ok and text or repl.console:paint("faint", "(no value here)"))
end

---@param repl moonjar.Repl
local function show_displays(repl)
  for _, display in ipairs(repl.displays) do show_display(repl, display) end
end

---@param repl moonjar.Repl
---@param text string
local function display(repl, text)
  if text == "" then return #repl.displays == 0 and repl:say "Nothing is displayed." or show_displays(repl) end
  local chunk, problem = repl:compile("return " .. syntax.translate(text))
  if not chunk then repl:refuse("%s", problem) end
  repl.displays_made = repl.displays_made + 1
  repl.displays[#repl.displays + 1] = { text = text, number = repl.displays_made }
  show_display(repl, repl.displays[#repl.displays])
end

---@param repl moonjar.Repl
---@param text string
local function undisplay(repl, text)
  local function stays(each) return text ~= "" and tostring(each.number) ~= text end
  local rest = require "pl.List"(repl.displays):filter(stays)
  if #rest == #repl.displays and text ~= "" then repl:refuse("there is no display %s", text) end
  repl.displays = rest
end

---@param repl moonjar.Repl
---@param text string
local function set(repl, text)
  local target, value = text:gsub("^var%s+", ""):gsub("^variable%s+", ""):match "^(.-)%s*=%s*(.+)$"
  if not target then repl:refuse "expected VARIABLE = VALUE" end
  repl:evaluate(target)
  repl:perform(syntax.translate(("%s = %s"):format(target, value)))
  print_value(repl, target)
end

---@param repl moonjar.Repl
---@param text string
local function call(repl, text)
  local callee, arguments = text:match "^(.-)%s*(%b())$"
  if not callee then repl:refuse("expected a call, as in list.size() or new Row(1), not %s", text) end
  local target, method = callee:match "^new%s+(%S+)$", "new"
  if not target then target, method = callee:match "^(.+)%.([^.]+)$" end
  if not target then target, method = repl.scope:find_java "this" and "this" or repl:frame().class, callee end
  local first = target:match "^[%a_][%w_.$]*$" and target:match "^[^.]*"
  local is_variable = not first or repl.scope.declared[first] or repl.scope:find_java(first)
  local class = not is_variable and (repl:class_name(target) or method == "new" and target)
  local receiver = class and syntax.literal(class) or repl:object_code(target)
  local rest = arguments:find "^%(%s*%)$" and ")" or ", " .. arguments:sub(2)
  repl:say("%s = %s", text, show(repl, ("vm:call(%s, %q%s"):format(receiver, method, rest)))
end

---Prints the values of a line of Lua that is an expression.
---@param repl moonjar.Repl
---@param text string
local function show_values(repl, text)
  local code = syntax.translate(text)
  if not repl:compile(code) then return repl:say("%s", show(repl, text)) end
  local values = table.pack(repl:perform(code, true))
  local vm, is_assertion = repl.scope:vm(), code:find "^assert%f[^%w_]"
  if is_assertion then return repl:say "It holds." end
  if values.n == 0 or vm and values[1] ~= nil and values[1] == vm.stop then return end
  repl:keep(code, values[1])
  for i = 1, values.n do
    local value = values[i]
    values[i] = value == nil and "nil" or i == 1 and repl:format(value, "_")
      or require "moonjar.vm.format".format(vm, value, {})
  end
  repl:say("%s", table.concat(values, "\t", 1, values.n))
end

---@type moonjar.ReplGroup
return {
  title = "Values",
  {
    name = "print", short = { "p" }, usage = "[-all] EXPRESSION", run = print_value, complete = "expression",
    summary = "Show a value, without running Java", example = "print cache.entries",
    details = "An expression is Lua. It can name locals, fields, Class.static, array[0], #array, and $1 and the other "
      .. "short names of objects that have been shown. Java's null, !=, &&, || and ! work too. Long values are cut; "
      .. "-all shows much more.",
  },
  { name = "locals", run = locals, summary = "Show the frame's variables", example = "locals" },
  {
    name = "display", usage = "[EXPRESSION]", run = display, complete = "expression",
    summary = "Show a value at every stop", example = "display list.size",
  },
  {
    name = "undisplay", usage = "[NUMBER]", run = undisplay,
    summary = "Stop showing one, or all", example = "undisplay 1",
  },
  {
    name = "set", usage = "VARIABLE = VALUE", run = set, complete = "expression",
    summary = "Change a local, field or element", example = "set cache.limit = 10",
  },
  {
    name = "call", usage = "TARGET.METHOD(ARG...)", run = call, complete = "expression",
    summary = "Run a Java method, which changes the run", example = "call list.size()",
    details = "The target is an object or a class, and new Class(...) makes an object. "
      .. "Breakpoints are passed meanwhile. The object that it returns stays alive until vm:release($1).",
  },
  show_displays = show_displays,
  show_values = show_values,
}
