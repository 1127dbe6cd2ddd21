-- Commands that show source, bytecode and classes.
local stops = require "moonjar.repl.stops"
local tabulate = require "moonjar.tabulate"
local types = require "moonjar.vm.types"
local words = require "moonjar.words"

local LISTED_LINES, INSTRUCTIONS_AROUND = 10, 30

---@param repl moonjar.Repl
---@param text string
---@return moonjar.Class class
---@return integer line
local function find_line(repl, text)
  local vm = repl:vm()
  local whole = text:find "^[^:@]*%D$" and repl:class_name((text:gsub("%.java$", "")))
  if whole then return whole, 1 end
  local place = require "moonjar.repl.places".resolve(repl, text)
  local class, line = place:match "^(.*):(%d+)$"
  if class then return repl:class_name((class:gsub("%.java$", ""))) or class, math.tointeger(tonumber(line)) or 1 end
  local owner, method = place:match "^(.*)%.([^.@]*)"
  return owner, (vm:disassemble(owner, method)[1] or { line = 1 }).line
end

---@param repl moonjar.Repl
---@param text string
local function list(repl, text)
  local vm, frame, listing = repl:vm(), repl.scope:frame(), text == "" and repl.listing
  if not listing then
    local class, line
    if text == "" then class, line = repl:frame().holder, repl:frame().line else class, line = find_line(repl, text) end
    listing = { class = class, next = math.max(1, line - LISTED_LINES // 2) }
  end
  local lines, file = vm:source(listing.class)
  if not lines then
    return repl:refuse("%s was not found: directory adds a folder or jar of sources, and disassemble needs none", file)
  end
  if listing.next > #lines then repl:refuse("%s has only %s", file, words.count(#lines, "line")) end
  local current = frame and select(2, vm:source(frame.holder)) == file and frame.line
  for number = listing.next, math.min(#lines, listing.next + LISTED_LINES - 1) do
    repl:say("%s", stops.source_line(repl, number, lines[number], number == current))
  end
  repl.listing = { class = listing.class, next = listing.next + LISTED_LINES }
end

---@param repl moonjar.Repl
---@param instruction moonjar.Instruction
---@param is_current boolean
---@return string
local function instruction_line(repl, instruction, is_current)
  local constant, comment = instruction.constant, ""
  if constant then
    local value = constant.kind == "String" and repl:format(constant.value, "nil") or constant.value
    comment = ("// %s %s"):format(constant.kind:gsub("ref$", ""), value)
  end
  local line = ("%s %4d: %-15s %-7s %s"):format(is_current and "=>" or "  ", instruction.pc, instruction.opcode,
    instruction.operands, tabulate.cell(comment)):match "^(.*%S)"
  return is_current and repl.console:paint("green", line) or line
end

---@param descriptor string
---@return string text such as "String[]"
local function spell(descriptor)
  return descriptor == "V" and "void" or descriptor == "L" and "reference" or words.simple(types.spell(descriptor))
end

---@param method { name: string, descriptor: string }
---@return string text such as "void put(String, int)"
local function signature(method)
  local parameters, result = types.split(method.descriptor)
  for i, parameter in ipairs(parameters) do parameters[i] = spell(parameter) end
  return ("%s %s(%s)"):format(spell(result), method.name, table.concat(parameters, ", "))
end

---@param repl moonjar.Repl
---@param method { holder: moonjar.Handle, name: string, descriptor: string }
---@param pc? integer the frame's, if it is in that method
---@param is_whole boolean
local function show_method(repl, method, pc, is_whole)
  local vm = repl:vm()
  local instructions = vm:disassemble(method.holder, method.name, method.descriptor)
  local source, line = vm:source(method.holder), nil
  local middle = require "pl.tablex".find_if(instructions, function(each) return each.pc == pc end) or 1
  repl:say_in("bold", "%s: %s", vm:facts(method.holder).name, signature(method))
  for i, instruction in ipairs(instructions) do
    local distance = is_whole and 0 or math.abs(i - middle)
    if distance == INSTRUCTIONS_AROUND + 1 then repl:say("         ... disassemble %s shows all", method.name) end
    if distance <= INSTRUCTIONS_AROUND then
      if instruction.line ~= line and instruction.line >= 0 then
        local text = source and (source[instruction.line] or ""):match "%S.*"
        repl:say_in("faint", "   line %d%s", instruction.line, text and ": " .. text or "")
      end
      line = instruction.line
      repl:say("%s", instruction_line(repl, instruction, instruction.pc == pc))
    end
  end
  if #instructions == 0 then repl:say "   It is native or abstract, and has no bytecode." end
end

---@param repl moonjar.Repl
---@param text string
local function disassemble(repl, text)
  local vm, frame = repl:vm(), text == "" and repl:frame() or repl.scope:frame()
  if text == "" and frame then
    local method = { holder = frame.holder, name = frame.method, descriptor = frame.descriptor }
    return show_method(repl, method, frame.pc, false)
  end
  local class, name = require "moonjar.repl.places".resolve(repl, text):match "^([^:]*)%.([^.@:]*)[@%d]*$"
  if not class then repl:refuse("expected a method, as in Cache.put, not %s", text) end
  vm:disassemble(class, name)
  for _, method in ipairs(vm:members(class).methods) do
    local is_running = frame and frame.holder == method.holder and frame.method == name
      and frame.descriptor == method.descriptor
    if method.name == name then show_method(repl, method, is_running and frame and frame.pc or nil, true) end
  end
end

---@param repl moonjar.Repl
---@param frame moonjar.Frame
local function show_operands(repl, frame)
  local operands, shown = frame.operands --[[@as table]], {}
  for i = 1, operands.n or #operands do
    shown[i] = repl:brief(operands[i], ("frame.operands[%d]"):format(i))
  end
  repl:say("operand stack: %s", #shown == 0 and "empty" or table.concat(shown, " | ") .. "  <- top")
end

---@param repl moonjar.Repl
local function slots(repl)
  local frame, rows = repl:frame(), {}
  for i, variable in ipairs(frame.variables) do
    local descriptor = variable.descriptor or variable.letter
    rows[i] = {
      slot = variable.slot, name = variable.name, type = spell(descriptor),
      value = repl:brief(frame.locals[variable.slot], ("frame.locals[%d]"):format(variable.slot), descriptor),
    }
  end
  repl:say("%s", #rows == 0 and "No slot holds a value." or tabulate.format(rows, { "slot", "name", "type", "value" }))
  show_operands(repl, frame)
end

---@param repl moonjar.Repl
---@param text string
local function show_class(repl, text)
  local vm = repl:vm()
  local members = vm:members(text == "" and repl:frame().holder or repl:class_name(text) or text)
  local facts = vm:facts(members.class)
  local loader = facts.loader and repl:brief(facts.loader, ("vm:facts(vm:find_class %q).loader"):format(facts.name))
  repl:say_in("bold", "%s%s: %s, by %s", facts.name, facts.super and " extends " .. vm:facts(facts.super).name or "",
    vm:open_machine():class_state(members.class), loader or "the boot loader")
  for _, kind in ipairs { "fields", "methods" } do
    for _, member in ipairs(members[kind]) do
      local declared = kind == "methods" and signature(member) or spell(member.descriptor) .. " " .. member.name
      repl:say("  %s%s", member.access & types.STATIC ~= 0 and "static " or "", tabulate.cell(declared))
    end
  end
end

---@param repl moonjar.Repl
---@param text string
local function classes(repl, text)
  local vm, found = repl:vm(), {}
  local pattern = text:gsub("[^%w*]", "%%%0"):gsub("%*", ".*")
  local all = vm:classes()
  for _, class in ipairs(text == "" and vm:open_machine():classes() or {}) do
    local facts = vm:facts(class)
    if not facts.jdk and not facts.component then found[#found + 1] = facts.name end
  end
  for _, name in ipairs(text ~= "" and all or {}) do
    if name:find(pattern) then found[#found + 1] = name end
  end
  table.sort(found)
  found[#found + 1] = ("%s of %s"):format(words.number(#found), words.count(#all, "loaded class", "loaded classes"))
  repl:say("%s", words.join(found))
end

---@type moonjar.ReplGroup
return {
  title = "Code",
  {
    name = "list", short = { "l" }, usage = "[PLACE | CLASS]", run = list, repeats = "bare", complete = "place",
    summary = "Show source; again, the lines that follow", example = "list Cache.put",
    details = "Source is found in a script's inline Java, the folders given to directory, a Maven or Gradle "
      .. "project around the classes, NAME-sources.jar beside a jar, the working folder and the JDK's src.zip.",
  },
  {
    name = "directory", short = { "dir" }, usage = "[PATH]", complete = "file",
    summary = "Look for source in these folders or jars first", example = "directory ../library/src",
    run = function(repl, text)
      local source_path = repl:vm().source_path
      for entry in text:gmatch "[^:]+" do
        if not require "pl.path".exists(entry) then repl:refuse("%s does not exist", entry) end
        table.insert(source_path, 1, entry)
      end
      repl:say("Source path: %s", #source_path > 0 and table.concat(source_path, ":") or "only the usual places")
    end,
  },
  {
    name = "disassemble", short = { "disas" }, usage = "[METHOD]", run = disassemble, complete = "place",
    summary = "Show bytecode, with the pc and the constants", example = "disassemble Cache.put",
  },
  { name = "slots", run = slots, summary = "Show the frame's slots and operand stack", example = "slots" },
  {
    name = "classes", usage = "[TEXT]", run = classes, complete = "class",
    summary = "List the loaded classes with that text, or else the program's", example = "classes java.util.*Map",
  },
  {
    name = "class", usage = "[CLASS]", run = show_class, complete = "class",
    summary = "Show a class's loader, fields and methods", example = "class Cache",
  },

  ---Shows the instruction that the selected frame is at, and its operands.
  ---@param repl moonjar.Repl
  show_instruction = function(repl)
    local frame = repl:frame()
    for _, instruction in ipairs(repl:vm():disassemble(frame.holder, frame.method, frame.descriptor)) do
      if instruction.pc == frame.pc then repl:say("%s", instruction_line(repl, instruction, true)) end
    end
    show_operands(repl, frame)
  end,
}
