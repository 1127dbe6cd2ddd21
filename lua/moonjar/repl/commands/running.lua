-- Commands that run the program.
local syntax = require "moonjar.repl.syntax"

---@param repl moonjar.Repl
---@return moonjar.Vm
local function live_vm(repl)
  local vm = repl:vm()
  if vm:open_machine():result().outcome then
    repl:refuse("the program has ended%s", repl.launch and "; run starts it again" or "")
  end
  return vm
end

---@param repl moonjar.Repl
---@param text string
---@return integer
local function count_in(repl, text)
  return text == "" and 1 or text:find "^0*[1-9]%d*$" and math.tointeger(tonumber(text))
    or repl:refuse("expected a count from 1 up, not %s", text)
end

---@param repl moonjar.Repl
---@param method string
---@param into_jdk? boolean
---@return string code that steps the selected thread
local function step_code(repl, method, into_jdk)
  local vm, thread_id = live_vm(repl), select(3, repl:frame())
  local options = { jdk = into_jdk or nil, thread = thread_id ~= vm.event.thread_id and thread_id or nil }
  return ("vm:%s%s"):format(method, next(options) and " " .. syntax.literal(options) or "()")
end

---@param method string
---@return fun(repl: moonjar.Repl, text: string)
local function stepper(method)
  return function(repl, text)
    local count, into_jdk = text:gsub("^%-jdk%s*", "")
    for _ = 1, count_in(repl, count) do
      if repl:go(step_code(repl, method, into_jdk > 0)).reason ~= "step" then break end
    end
  end
end

---@param repl moonjar.Repl
---@param thread_id integer
---@return integer
local function depth_of(repl, thread_id)
  return #repl:vm():open_machine():stack(thread_id)
end

---@param repl moonjar.Repl
local function finish(repl)
  live_vm(repl)
  local frame, level, thread_id = repl:frame()
  local result, outside = frame.descriptor:match "%)(.*)", depth_of(repl, thread_id) - level - 1
  local stop
  repeat
    stop = repl:go(step_code(repl, "finish", level > 0))
  until stop.reason ~= "step" or stop.event.thread_id ~= thread_id or depth_of(repl, thread_id) <= outside
  require "moonjar.repl.stops".report(repl)
  if stop.reason == "step" and stop.value ~= nil then
    repl:say("It returned %s", repl:format(stop.value, "stop.value", { descriptor = #result == 1 and result or nil }))
  end
end

---@param repl moonjar.Repl
---@param text string
local function start(repl, text)
  local launches = require "moonjar.repl.launch"
  if repl.is_guest then repl:refuse "this program is a script's: run the script again to restart it" end
  if text == "" and not repl.launch then repl:refuse "expected JAVA-ARGS, as in: start -Xmx64m -cp classes app.Main" end
  launches.start(repl, text ~= "" and launches.parse(syntax.words(text)) or assert(repl.launch))
end

---@param repl moonjar.Repl
---@param text string
local function run(repl, text)
  local vm = repl.scope:vm()
  local is_fresh = vm and not vm:open_machine():result().outcome and (not repl.launch or vm.event == repl.started_at)
  if text ~= "" or not is_fresh then
    if vm and text == "" and repl.launch then repl:say "Starting again." end
    start(repl, text)
    if repl:vm().stop.hook or repl:vm().stop.result then return end
  end
  repl:go "vm:continue()"
end

---@param repl moonjar.Repl
---@param text string
local function continue(repl, text)
  live_vm(repl)
  local seconds, output = text:match "^(%d*%.?%d+)s$", text:match "^output%s+(.+)"
  if seconds then return repl:go(("vm:advance(%s)"):format(seconds)) end
  if text == "idle" or output then
    return repl:go("vm:continue " .. syntax.literal { idle = not output or nil, output = output })
  end
  if text:find "%D" then repl:refuse("expected a count, seconds such as 5s, idle or output TEXT, not %s", text) end
  for _ = 1, count_in(repl, text) do
    local stop = repl:go "vm:continue()"
    local point = require "moonjar.repl.points".of_hook(repl, stop.hook)
    if not point or point.temporary or type(point.id) == "string" then break end
  end
end

local MOST_INPUT = 256 << 20

---@param repl moonjar.Repl
---@param path string
---@return string
local function read_input(repl, path)
  local file <close>, unopened = io.open(path, "rb")
  if not file then return repl:refuse("cannot read %s", unopened) end
  local data, unread = file:read(MOST_INPUT + 1)
  if unread then repl:refuse("cannot read %s: %s", path, unread) end
  if data and #data > MOST_INPUT then
    repl:refuse("%s is larger than %d MB, the limit for unread input", path, MOST_INPUT >> 20)
  end
  return data or ""
end

---@param repl moonjar.Repl
---@param text string
local function input(repl, text)
  local vm, file = live_vm(repl), text:match "^<%s*(.+)"
  local data = file and read_input(repl, file) or text .. "\n"
  repl:perform(("vm:input(%s)"):format(syntax.literal(text ~= "-end" and data or nil)))
  if vm.event.event == "input" then return repl:go "vm:continue()" end
  repl:say "The program will get that when it reads."
end

---@type moonjar.ReplGroup
return {
  title = "Running",
  {
    name = "continue", short = { "c", "cont" }, usage = "[N | Ns | idle | output TEXT]", run = continue, repeats = true,
    summary = "Run to the next stop", example = "continue", complete = { "idle", "output" },
    details = "With a count, it stops at the Nth hit. It can also stop after so many seconds of the program's clock, "
      .. "when every thread waits, or when some text is printed. Ctrl-C stops it anywhere.",
  },
  {
    name = "step", short = { "s" }, usage = "[-jdk] [N]", run = stepper "step", repeats = true,
    summary = "Run to the next line, into calls", example = "step 3",
    details = "It passes over the JDK's methods, unless it is in one already or -jdk is given. "
      .. "Other threads run meanwhile.",
  },
  {
    name = "next", short = { "n" }, usage = "[N]", run = stepper "next", repeats = true,
    summary = "Run to the next line, over calls", example = "next",
  },
  {
    name = "stepi", short = { "si" }, usage = "[-jdk] [N]", repeats = true,
    summary = "Run one bytecode, and show the operand stack", example = "stepi",
    run = function(repl, text)
      stepper "stepi" (repl, text)
      require "moonjar.repl.stops".report(repl)
      if repl.scope:frame() then require "moonjar.repl.commands.code".show_instruction(repl) end
    end,
  },
  {
    name = "finish", short = { "fin" }, run = finish, repeats = true,
    summary = "Run until the selected frame returns, and show its value", example = "finish",
  },
  {
    name = "until", short = { "u", "advance" }, usage = "[PLACE]", complete = "place", repeats = true,
    summary = "Run to a later line, which leaves a loop, or to a place", example = "until 30",
    details = "It also stops when the method returns.",
    run = function(repl, text)
      live_vm(repl)
      local place = text ~= "" and syntax.literal(require "moonjar.repl.places".resolve(repl, text)) or ""
      repl:go(("vm:run_until(%s)"):format(place))
    end,
  },
  {
    name = "run", short = { "r" }, usage = "[JAVA-ARGS]", run = run, complete = "file",
    summary = "Run the program from its beginning", example = "run -Xmx16m -cp classes app.Main",
    details = "Breakpoints and displays are kept. Without arguments, it runs the same program.",
  },
  {
    name = "start", usage = "[JAVA-ARGS]", run = start, complete = "file",
    summary = "The same, but stop at the top of main", example = "start -Xmx16m Main.java",
  },
  {
    name = "input", usage = "[TEXT | < FILE | -end]", run = input, complete = "file",
    summary = "Give the program a line of input, or a file, or the end of input", example = "input yes",
    details = "If the program has stopped to wait for input, it goes on.",
  },
}
