-- Commands that show threads, frames and their code.
local stops = require "moonjar.repl.stops"
local tabulate = require "moonjar.tabulate"
local types = require "moonjar.vm.types"
local words = require "moonjar.memory.words"

local MOST_FRAMES, LISTED_LINES, INSTRUCTIONS_AROUND = 40, 10, 30
local STATES = { vm = "waiting for the VM", io = "waiting for input or output" }

---@param repl moonjar.Repl
---@param stack moonjar.StackEntry[]
---@param most integer
---@param selected? integer
local function show_stack(repl, stack, most, selected)
  local hidden = math.max(0, #stack - most)
  local gap = hidden > 0 and most - most // 4 or #stack -- what entered a deep stack matters too
  for i, entry in ipairs(stack) do
    local line = ("%s #%-3d%s"):format(i - 1 == selected and "=>" or "  ", i - 1, " " .. stops.place(entry))
    if i <= gap or i > gap + hidden then repl:say("%s", entry.jdk and repl.console:paint("faint", line) or line) end
    if i == gap + 1 then repl:say("   ... %s; backtrace %d shows all", words.count(hidden, "more frame"), #stack) end
  end
end

---@param repl moonjar.Repl
---@param position integer in `vm:threads()`
---@param thread moonjar.Thread
---@return string
local function describe_thread(repl, position, thread)
  local function show(object, field) return repl:brief(object, ("vm:threads()[%d].%s"):format(position, field)) end
  local state = STATES[thread.state] or thread.state
  local parts = { state .. (thread.timed and state ~= "sleeping" and " with a timeout" or "") }
  if thread.waits_for then parts[1] = ("%s on %s"):format(parts[1], show(thread.waits_for, "waits_for")) end
  if thread.owner then parts[1] = ('%s, which "%s" holds'):format(parts[1], thread.owner) end
  for i, lock in ipairs(thread.locks) do
    if lock ~= thread.waits_for then parts[#parts + 1] = "holds " .. show(lock, ("locks[%d]"):format(i)) end
  end
  local kind = thread.daemon and " (daemon)" or ""
  return tabulate.cell(('%d "%s"%s: %s'):format(thread.id, thread.name, kind, table.concat(parts, "; ")))
end

---@param repl moonjar.Repl
---@param text string
local function backtrace(repl, text)
  if text == "all" then
    for i, thread in ipairs(repl:vm():threads()) do
      repl:say("%s%s", i > 1 and "\n" or "", repl.console:paint("bold", describe_thread(repl, i, thread)))
      show_stack(repl, thread.stack, MOST_FRAMES)
    end
    return
  end
  if text ~= "" and not text:find "^0*[1-9]%d*$" then repl:refuse("expected a count or all, not %s", text) end
  local _, level, thread_id = repl:frame()
  show_stack(repl, repl:vm():open_machine():stack(thread_id), tonumber(text) or MOST_FRAMES, level)
end

---@param direction integer 1 for up and -1 for down; 0 if the number is a frame's own
---@return fun(repl: moonjar.Repl, text: string)
local function mover(direction)
  return function(repl, text)
    local _, level, thread_id = repl:frame()
    local outermost = #repl:vm():open_machine():stack(thread_id) - 1
    local number = text:find "^#?%d+$" and math.tointeger(tonumber(text:match "%d+"))
    if text ~= "" and not number then repl:refuse("expected a number, not %s", text) end
    local wanted = direction == 0 and (number or level)
      or math.max(0, math.min(outermost, level + direction * (number or 1)))
    if wanted > outermost then repl:refuse("the frames are numbered from 0 to %d", outermost) end
    if wanted == level and direction ~= 0 then
      repl:refuse("this is the %s frame", direction > 0 and "outermost" or "innermost")
    end
    repl:select(wanted, thread_id)
    stops.show_frame(repl)
  end
end

---@param repl moonjar.Repl
local function threads(repl)
  local selected, all = select(3, repl.scope:frame()), repl:vm():threads()
  for i, thread in ipairs(all) do
    repl:say("%s %s", thread.id == selected and "=>" or "  ", describe_thread(repl, i, thread))
    local own = require "pl.tablex".find_if(thread.stack, function(entry) return not entry.jdk end)
    if own then repl:say("       at %s", stops.place(thread.stack[own])) end
  end
  if #all == 0 then repl:say "No thread is alive." end
end

---@param repl moonjar.Repl
---@param text string
local function select_thread(repl, text)
  local wanted, names = text == "" and tostring((select(3, repl:frame()))) or text:match '^"(.*)"$' or text, {}
  for i, thread in ipairs(repl:vm():threads()) do
    if tostring(thread.id) == wanted or thread.name == wanted then
      if text ~= "" then repl:select(0, thread.id) end
      repl:say("%s", describe_thread(repl, i, thread))
      return thread.frame and stops.show_frame(repl)
    end
    names[i] = thread.name
  end
  local hint = require "moonjar.spelling".hint(wanted, names)
  repl:refuse("there is no thread %s%s", wanted, hint or "; threads lists them")
end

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
  title = "Frames and code",
  {
    name = "backtrace", short = { "bt", "where" }, usage = "[N | all]", run = backtrace, complete = { "all" },
    summary = "Show the stack of this thread, or of all", example = "backtrace",
  },
  { name = "up", usage = "[N]", run = mover(1), repeats = true, summary = "Select the caller's frame", example = "up" },
  {
    name = "down", usage = "[N]", run = mover(-1), repeats = true,
    summary = "Select the callee's frame", example = "down",
  },
  {
    name = "frame", short = { "f" }, usage = "[N]", run = mover(0),
    summary = "Select a frame, or show which is", example = "frame 2",
  },
  {
    name = "threads", run = threads,
    summary = "List the threads, with their states and monitors", example = "threads",
  },
  {
    name = "thread", short = { "t" }, usage = "[NUMBER | NAME]", run = select_thread,
    summary = "Select a thread, to look at or to step", example = "thread main",
  },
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
