-- A vm's standard input, output and error.
local caller = require "moonjar.caller"

local CHUNK = 64 * 1024
local MOST_CAPTURED = 256 * 1024 * 1024 -- so that a program which prints for ever cannot exhaust the host
local MOST_PIECES = 1024

---@class moonjar.Vm
---@field captures table<string, moonjar.Capture>
---@field writers table<string, fun(data: string)>
---@field input_file? file*
---@field input_ended? boolean
local Vm = {}

---Text that arrives in pieces. They are joined now and then, because a program may write one byte at a time.
---@class moonjar.Capture
---@field blocks string[]
---@field pieces string[]
---@field size integer

---@param vm moonjar.Vm
---@param stream string
---@return fun(data: string)
local function capture(vm, stream)
  local text = { blocks = {}, pieces = {}, size = 0 }
  vm.captures[stream] = text
  return function(data)
    if text.size + #data > MOST_CAPTURED then
      caller.raise("the program wrote more than %d MB to %s: set the option %s to a file, a function or false",
        MOST_CAPTURED >> 20, stream, stream)
    end
    text.size = text.size + #data
    text.pieces[#text.pieces + 1] = data
    if #text.pieces == MOST_PIECES then
      text.blocks[#text.blocks + 1], text.pieces = table.concat(text.pieces), {}
    end
  end
end

---@param vm moonjar.Vm
---@param stream string
---@param target? moonjar.Output
---@return fun(data: string)
local function writer(vm, stream, target)
  if target == nil then return capture(vm, stream) end
  if target == false then return function() end end
  if type(target) == "function" then return target end
  return function(data)
    local ok, problem = target:write(data)
    if ok then ok, problem = target:flush() end
    if not ok then caller.raise("cannot write the program's %s: %s", stream, problem) end
  end
end

---@param vm moonjar.Vm
---@param file string
---@return fun(): string?, string?
local function file_reader(vm, file)
  return function()
    local problem
    if not vm.input_file then vm.input_file, problem = io.open(file, "rb") end
    if problem then return nil, problem end
    return vm.input_file:read(CHUNK)
  end
end

---@param vm moonjar.Vm
---@param stdin moonjar.Input
---@return fun(): string?, string? read which fails as `file:read` does
local function reader(vm, stdin)
  if type(stdin) == "function" then return stdin end
  if type(stdin) == "table" then return file_reader(vm, stdin.file) end
  local sent = 0
  return function()
    if sent >= #stdin then return nil end
    sent = sent + CHUNK
    return stdin:sub(sent - CHUNK + 1, sent)
  end
end

---Adds to the program's standard input.
---@param text? string nil ends the input
function Vm:input(text)
  local machine = self:open_machine()
  if text ~= nil and type(text) ~= "string" then caller.raise("expected text or nil, not %s", caller.show(text)) end
  if text and self.input_ended then caller.raise "the program's input has already ended" end
  self.input_ended = text == nil
  if self.history then self.history.future:forget() end
  machine:input(text, self.rerun and self.rerun:note_input(text))
end

---Passes on what the program wrote. After going back it is captured again, but does not leave the VM again.
---@param event moonjar.Event
function Vm:write_output(event)
  local is_captured, is_new = self.captures[event.stream], not (self.rerun and self.rerun:is_repeat(event.data))
  if is_captured or is_new then self.writers[event.stream](event.data) end
  if is_captured and is_new and self.echoes then io[event.stream]:write(event.data):flush() end
end

---Captures from now on the output that was leaving the VM.
function Vm:capture_streams()
  self.echoes = false
  for stream in pairs(self.writers) do
    if not self.captures[stream] then self.writers[stream] = capture(self, stream) end
  end
end

---Closes the file that the vm opened, if any. Those that a script gave it are the script's to close.
function Vm:close_streams()
  if self.input_file then self.input_file:close() end
end

---@type moonjar.VmPart
local part = { methods = Vm }

function part.attach(vm, options)
  vm.captures = {}
  vm.writers = { stdout = writer(vm, "stdout", options.stdout), stderr = writer(vm, "stderr", options.stderr) }
  vm:listen("output", function(event) vm:write_output(event) end)

  local read = options.stdin and reader(vm, options.stdin)
  vm:listen("input", function()
    if vm.rerun and vm.rerun:feed_again() then return nil end
    if not read then return { reason = "input" } end
    local chunk, problem
    repeat chunk, problem = read() until chunk ~= ""
    if not chunk and problem then caller.raise("cannot read stdin: %s", problem) end
    vm:input(chunk)
  end)
end

function part.report(vm, result)
  for stream, text in pairs(vm.captures) do
    local whole = table.concat(text.blocks) .. table.concat(text.pieces)
    text.blocks, text.pieces = { whole }, {}
    result[stream] = whole
  end
end

return part
