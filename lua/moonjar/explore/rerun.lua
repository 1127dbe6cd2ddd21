-- Keeps a VM's streams right when it runs the same stretch again: input is fed again, and output that has left the VM
-- does not leave it twice.
local MOST_REMEMBERED = 64 * 1024 * 1024 -- bytes of output; an older write is taken to be the same again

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
---@field given (string|false)[] each of them, and the later ones; false ended the input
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
function Rerun:note_input(text)
  self.inputs = self.inputs + 1
  for later = #self.given, self.inputs + 1, -1 do self.given[later] = nil end
  self.given[self.inputs] = text or false
end

---@return boolean fed false if the program has never got this far
function Rerun:feed_again()
  local text = self.given[self.inputs + 1]
  if text == nil then return false end
  self.inputs, self.vm.input_ended = self.inputs + 1, not text
  self.vm:open_machine():input(text or nil)
  return true
end

---A capture's lists only grow or are replaced, so their lengths are enough to return to.
---@return moonjar.StreamsMark
function Rerun:mark()
  local captures = {}
  for stream, text in pairs(self.vm.captures) do
    local counts = { #text.blocks, #text.pieces }
    captures[stream] = { blocks = text.blocks, pieces = text.pieces, size = text.size, counts = counts }
  end
  return { writes = self.writes, inputs = self.inputs, captures = captures }
end

---@param mark moonjar.StreamsMark
function Rerun:return_to(mark)
  self.writes, self.inputs = mark.writes, math.min(mark.inputs, #self.given)
  for stream, saved in pairs(mark.captures) do
    local text = self.vm.captures[stream]
    text.blocks = table.move(saved.blocks, 1, saved.counts[1], 1, {})
    text.pieces = table.move(saved.pieces, 1, saved.counts[2], 1, {})
    text.size = saved.size
  end
end

---The VM's own, which begins now if it has none.
---@param vm moonjar.Vm
---@return moonjar.Rerun
function Rerun.of(vm)
  vm.rerun = vm.rerun or setmetatable({
    vm = vm, writes = 0, written = {}, oldest = 1, newest = 0, bytes = 0, inputs = 0, given = {},
  }, Rerun)
  return vm.rerun
end

return Rerun
