-- Commands about the session itself.
local commands = require "moonjar.repl.commands"
local path = require "pl.path"

local INTRODUCTION = [[
A line is a command or else Lua, with vm, frame, the frame's variables and assert in scope.
To find a leak: continue (it stops when memory runs out), explain, why CLASS, then save FILE.lua.
help COMMAND says more, with an example. Tab completes, and an empty line repeats a step.]]

-- What gdb's `info` takes.
local INFO = {
  breakpoints = "breakpoints", watchpoints = "breakpoints", locals = "locals", args = "locals", threads = "threads",
  frame = "frame", stack = "backtrace", display = "display", program = "status",
}

---@param command moonjar.ReplCommand
---@return string
local function synopsis(command)
  return command.name .. (command.usage and " " .. command.usage or "")
end

---@param repl moonjar.Repl
local function list_commands(repl)
  for _, group in ipairs(commands.groups()) do
    repl:say("%s", repl.console:paint("bold", group.title))
    for _, command in ipairs(group) do
      repl:say("  %-22s%s", command.name .. (command.short and ", " .. command.short[1] or ""), command.summary or "")
    end
  end
  repl:say("\n%s", INTRODUCTION)
end

---@param repl moonjar.Repl
---@param text string
local function help(repl, text)
  if text == "" then return list_commands(repl) end
  local matches = commands.starting_with(text)
  local command = commands.named(text) or #matches == 1 and commands.named(matches[1])
  if not command then
    local hint = require "moonjar.spelling".hint(text, commands.starting_with "")
    return repl:refuse("there is no command %s%s", text, hint or "; help lists them")
  end
  local others = command.short and ("   (also %s)"):format(table.concat(command.short, ", ")) or ""
  repl:say("%s%s", repl.console:paint("bold", synopsis(command)), others)
  local about = (command.summary and command.summary .. ". " or "") .. (command.details or "")
  for _, line in ipairs(require "pl.stringx".wrap(about, math.max(20, repl.console:width() - 4))) do
    if line:find "%S" then repl:say("  %s", line:match "^(.*%S)") end
  end
  if command.example then repl:say("  Example: %s", command.example) end
end

---The file that a command is to write. One that is there already needs -f, or a yes from someone at a terminal.
---@param repl moonjar.Repl
---@param text string
---@param ending string
---@return string file an absolute path
local function file_to_write(repl, text, ending)
  local name, forced = text:gsub("^%-f%s+", "")
  name = path.expanduser(name:match '^"(.*)"$' or name:match "^'(.*)'$" or name)
  if #name <= #ending or name:sub(-#ending) ~= ending then repl:refuse("expected a name that ends in %s", ending) end
  local file, script = path.normpath(path.abspath(name)), repl.journal.script
  if script and path.normpath(script.file) == file then
    repl:refuse("%s is the script that this session needs", name)
  end
  if forced == 0 and require "lfs".symlinkattributes(file) then
    local question = ("%s is already there. Replace it? (y/n) "):format(name)
    local answer = repl.console.interactive and repl.console.terminal.read(question)
    if not (answer or ""):lower():find "^%s*y" then
      repl:refuse("%s is already there, and has been kept; -f before the name replaces it", name)
    end
  end
  return file
end

---@param repl moonjar.Repl
---@param text string
local function save(repl, text)
  local file, vm = file_to_write(repl, text, ".lua"), repl.scope:vm()
  if repl.is_guest and not repl.journal.script then
    repl:refuse "this prompt was not opened from a script's file, so no script could reach it again"
  end
  local result = vm and vm:open_machine():result()
  local written, problem = require "moonjar.core".write_file(file, repl.journal:to_script(path.dirname(file), result))
  if not written then repl:refuse("cannot write %s", problem) end
  local name = require "moonjar.repl.journal".relative(file, path.currentdir())
  repl:say("Wrote %s. Run it with: moonjar %s", name, require "pl.utils".quote_arg(name))
  if result and result.outside then repl:say("The run took in %s, so it may not repeat exactly.", result.outside) end
end

---@param repl moonjar.Repl
---@param text string
local function source(repl, text)
  if text == "" then repl:refuse "expected a file of commands or Lua" end
  local file <close>, problem = io.open(path.expanduser(text))
  if not file or path.isdir(text) then return repl:refuse("cannot read %s", problem or text .. ": it is a folder") end
  if not text:find "%.lua$" then return require "moonjar.repl".read_all(repl, file) end
  local code = ("do\n%s\nend"):format(file:read "a":gsub("^\u{FEFF}", ""))
  local chunk, mistake = load(code:sub(4, -4), "@" .. text)
  if not chunk then repl:refuse("%s", mistake) end
  repl:perform(code)
end

---@param repl moonjar.Repl
local function status(repl)
  local vm = repl:vm()
  local result = vm:open_machine():result()
  local state = result.exit_code and "exited with code " .. result.exit_code or result.outcome or "stopped"
  repl:say("%s: %s", vm.program and vm.program.name or "No program", state)
  repl:say("tick %d, fingerprint %s", result.ticks, result.fingerprint)
  if result.outside then repl:say("It took in %s, so it may not repeat exactly.", result.outside) end
  repl:say("class path: %s", table.concat(vm.plan.classpath, ":"))
end

---@param repl moonjar.Repl
---@param text string
local function info(repl, text)
  local topics = require "moonjar.fields".names(INFO)
  for _, topic in ipairs(text ~= "" and topics or {}) do
    if topic:sub(1, #text) == text then return assert(commands.named(INFO[topic])).run(repl, "") end
  end
  repl:refuse("info needs a topic%s", require "moonjar.fields".choices(text, topics))
end

---@type moonjar.ReplGroup
return {
  title = "The session",
  {
    name = "save", usage = "[-f] FILE.lua", run = save, complete = "file",
    summary = "Write what was done as a script", example = "save leak.lua",
    details = "The script reaches the same state and checks the same assertions, so one that failed here fails there. "
      .. "A file that is there already is replaced only with -f, or when you say so.",
  },
  {
    name = "source", usage = "FILE", run = source, complete = "file",
    summary = "Run a file of commands, or of Lua if it ends in .lua", example = "source commands.lua",
  },
  { name = "status", run = status, summary = "Show the run's ticks and fingerprint", example = "status" },
  {
    name = "info", usage = "TOPIC", run = info, complete = require "moonjar.fields".names(INFO),
    summary = "Do what gdb's does", example = "info breakpoints",
  },
  {
    name = "help", short = { "h", "?" }, usage = "[COMMAND]", run = help, complete = "command",
    summary = "List the commands, or explain one", example = "help break",
  },
  {
    name = "detach", summary = "Leave the prompt, and let the script or program go on", example = "detach",
    run = function(repl) repl.leaving = "detach" end,
  },
  {
    name = "quit", short = { "q", "exit" }, summary = "Leave; so does Ctrl-D", example = "quit",
    run = function(repl) repl.leaving = "quit" end,
  },
  file_to_write = file_to_write,
}
