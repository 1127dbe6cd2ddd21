-- Where a VM puts objects, and all of them as a file.
local caller = require "moonjar.caller"

---A thread's allocation buffer in eden. Sizes are bytes, and the totals are since the thread began.
---@class moonjar.Tlab
---@field thread string the thread's name
---@field offset integer where the buffer starts in eden
---@field size integer 0 if the thread has no buffer now
---@field used integer
---@field allocated integer in all, inside buffers and outside
---@field refills integer buffers taken
---@field wasted integer what was left in the buffers that were given up
---@field outside integer objects that went in no buffer

---A free stretch of the old generation.
---@class moonjar.Hole
---@field offset integer
---@field size integer

---@class moonjar.Machine
---@field tlabs fun(self: moonjar.Machine): moonjar.Tlab[]
---@field holes fun(self: moonjar.Machine): moonjar.Hole[]
---@field dump fun(self: moonjar.Machine, path: string): integer?, string?

---@class moonjar.Vm
local Vm = {}

---The allocation buffer of each thread that has not ended, oldest thread first.
---@return moonjar.Tlab[]
function Vm:tlabs()
  return self:open_machine():tlabs()
end

---The free stretches of the old generation, in order. Compaction leaves one; `-XX:+UseFreeListOldGen` leaves many.
---@return moonjar.Hole[]
function Vm:holes()
  local holes = self:open_machine():holes()
  table.sort(holes, function(a, b) return a.offset < b.offset end)
  return holes
end

local MAGIC = "JAVA PROFILE"

---@param path string
---@return boolean
local function may_write(path)
  local mode = require "lfs".attributes(path, "mode")
  if mode ~= "file" then return mode == nil end
  local file <close>, problem = io.open(path, "rb")
  if not file then caller.raise("cannot dump to %s", problem) end
  return (assert(file):read(#MAGIC) or MAGIC) == MAGIC
end

---Writes the live objects, their roots and the threads' stacks as an hprof file, for VisualVM or Eclipse MAT.
---It neither collects nor changes the run. It replaces an earlier dump or an empty file, and nothing else.
---@param path string as for `io.open`
---@return integer bytes the file's size
function Vm:dump(path)
  if type(path) ~= "string" or path == "" or path:find "\0" then
    caller.raise("dump takes the name of a file, not %s", caller.show(path))
  end
  if not may_write(path) then caller.raise("cannot dump to %s: it exists, and is not a heap dump", path) end
  self:boot()
  local size, problem = self:open_machine():dump(path)
  return size or caller.raise("cannot dump to %s: %s", path, problem) --[[@as integer]]
end

---@type moonjar.VmPart
return { methods = Vm }
