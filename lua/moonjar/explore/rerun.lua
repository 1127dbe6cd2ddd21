-- Keeps a VM's streams right when it runs the same stretch again: input is fed again, and output that has left the VM
-- does not leave it twice.
local MOST_REMEMBERED = 64 * 1024 * 1024 -- bytes of output; an older write is taken to be the same again
local NOTHING = true -- was given when the program asked for input

---How far the streams had got.
---@class moonjar.StreamsMark
---@field writes integer
---@field inputs integer
---@field captures table<string, { blocks: string[], pieces: string[], size: integer, counts: integer[] }>

---@class moonjar.Rerun
---@field vm moonjar.Vm
---@field writes integer up to this moment of the run
---@field written table<integer, string> each of them, and those that came later before the run went back
---@field oldest integer the first that is remembered
---@field newest integer
---@field bytes integer
---@field inputs integer that have been given, up to this moment
---@field given (string|boolean)[] each of them, and the later ones; false ended the input
---@field is_asking boolean whether the next input answers the program, with no snapshot in between
---@field has_warned? boolean
local Rerun = {}
Rerun.__index = Rerun

---@param index integer
function Rerun:forget(index)
  self.bytes, self.written[index] = self.bytes - #(self.written[index] or ""), nil
end

---@param data string
---@return boolean
function Rerun:is_repeat(data)
  self.writes = self.writes + 1
  if self.writes <= self.newest and (self.written[self.writes] or data) == data then return true end
  for index = self.writes, self.newest do self:forget(index) end
  self.written[self.writes], self.newest, self.bytes = data, self.writes, self.bytes + #data
  self.oldest = math.min(self.oldest, self.writes)
  while self.bytes > MOST_REMEMBERED do
    self:forget(self.oldest)
    self.oldest = self.oldest + 1
  end
  return false
end

---Input that the script gives takes the place of what it gave later before.
---@param text? string
---@return boolean is_answer to the program's asking
function Rerun:note_input(text)
  local is_answer = self.is_asking and self.vm.event.event == "input"
  self.inputs, self.is_asking = self.inputs + (is_answer and 0 or 1), false
  for later = #self.given, self.inputs + 1, -1 do self.given[later] = nil end
  self.given[self.inputs] = text or false
  return is_answer
end

---Called each time that the program asks for input. Does what the script did then.
---@return boolean handled false if the program has never got further
function Rerun:feed_again()
  self.inputs = self.inputs + 1
  self.is_asking = self.inputs >= #self.given and (self.given[self.inputs] == nil or self.given[self.inputs] == NOTHING)
  if self.is_asking then self.given[self.inputs] = NOTHING end
  local text = self.given[self.inputs]
  if text ~= NOTHING then
    self.vm.input_ended = not text
    self.vm:open_machine():input(text --[[@as string|false]] or nil, true)
  end
  return not self.is_asking
end

---A capture's lists only grow or are replaced, so their lengths are enough to return to.
---@return moonjar.StreamsMark
function Rerun:mark()
  local captures = {}
  self.is_asking = false
  for stream, text in pairs(self.vm.captures) do
    local counts = { #text.blocks, #text.pieces }
    captures[stream] = { blocks = text.blocks, pieces = text.pieces, size = text.size, counts = counts }
  end
  return { writes = self.writes, inputs = self.inputs, captures = captures }
end

---@param mark moonjar.StreamsMark
function Rerun:return_to(mark)
  self.writes, self.inputs, self.is_asking = mark.writes, math.min(mark.inputs, #self.given), false
  for stream, saved in pairs(mark.captures) do
    local text = self.vm.captures[stream]
    text.blocks = table.move(saved.blocks, 1, saved.counts[1], 1, {})
    text.pieces = table.move(saved.pieces, 1, saved.counts[2], 1, {})
    text.size = saved.size
  end
end

---Gives a program that has caught up its real files back, or says once that its changes to them are no longer real.
---@param has_ended? boolean
function Rerun:warn_if_strayed(has_ended)
  if not self.vm:open_machine():has_strayed(has_ended) or self.has_warned then return end
  self.has_warned = true
  io.stderr:write("moonjar: after going back, the program changed its files in another way than before. ",
    "The real files keep the first run's changes, and it has private copies.\n")
end

---The VM's own, which begins now if it has none.
---@param vm moonjar.Vm
---@return moonjar.Rerun
function Rerun.of(vm)
  if vm.rerun then return vm.rerun end
  vm.rerun = setmetatable({
    vm = vm, writes = 0, written = {}, oldest = 1, newest = 0, bytes = 0, inputs = 0, given = {}, is_asking = false,
  }, Rerun)
  return vm.rerun
end

return Rerun
