-- Runs functions in copies of this process, several at a time. In a copy, Java changes only private copies of files.
local caller = require "moonjar.caller"
local core = require "moonjar.core"
local fields = require "moonjar.fields"
local plain = require "moonjar.explore.plain"

local M = {}

---The K-th of N equal parts of some work.
---@class moonjar.Shard
---@field part integer
---@field parts integer

---What --jobs and --shard set.
---@type { jobs?: integer, shard?: moonjar.Shard }
M.defaults = {}

---Set while a run is packed or replayed, so that the same copies are made in the same order on any machine.
M.in_order = false

---Tells this process from the other copies: "" at first, then "2." in the second child, and "2.1." in its first.
M.lineage = ""
local children_made = 0

local LONGEST_WAIT = 0.1 -- seconds, so that a time limit is noticed
local UNREADABLE = "%0: a branch or trial cannot read the script's standard input or pipes, so read them beforehand"

---@return string lineage of the child that is made next
function M.next_lineage()
  return ("%s%d."):format(M.lineage, children_made + 1)
end

---@param text any
---@return moonjar.Shard?
---@return string? err
function M.parse_shard(text)
  local part, parts = tostring(text):match "^(%d+)/(%d+)$"
  part, parts = math.tointeger(tonumber(part) or 0) or 0, math.tointeger(tonumber(parts) or 0) or 0
  if part >= 1 and part <= parts then return { part = part, parts = parts } end
  return fields.expected("K/N with K from 1 to N, such as 2/4", text)
end

---The numbers from 1 to `count` that fall to a shard, or to the one on the command line.
---@param count integer
---@param given? moonjar.Shard
---@return integer first
---@return integer step
---@return integer how_many
function M.share(count, given)
  local shard = given or M.defaults.shard or { part = 1, parts = 1 }
  return shard.part, shard.parts, (count - shard.part) // shard.parts + 1
end

---What came of a job: its values, or what it raised, or else what ended its process.
---@class moonjar.Reply
---@field values? table a list, with the count in `n`
---@field error? any
---@field crash? string

---@class moonjar.Pool
---@field size integer
---@field timeout? number seconds that a job may take
---@field strict? boolean whether a value that is not plain is an error, or is left out
---@field interactive? boolean whether jobs may use the terminal
---@field children moonjar.Child[]
---@field keys any[]
---@field deadlines number[]
local Pool = {}
Pool.__index = Pool

---@param options { jobs?: integer, timeout?: number, strict?: boolean, interactive?: boolean }
---@return moonjar.Pool
function M.pool(options)
  local size = options.jobs or M.defaults.jobs or core.processors()
  return setmetatable({
    size = M.in_order and 1 or size, timeout = options.timeout, strict = options.strict,
    interactive = options.interactive, children = {}, keys = {}, deadlines = {},
  }, Pool)
end

---Ends the job that calls it at once, as if it had returned these values.
---@param ... any
function M.finish(...)
  core.reply(plain.encode({ values = table.pack(...) }, true))
end

---@return boolean
function Pool:has_room()
  return #self.children < self.size
end

---@param key any names the job to `wait`
---@param job fun(key: any): ...
function Pool:start(key, job)
  local lineage = M.next_lineage()
  children_made = children_made + 1
  local function body(problem)
    M.lineage, children_made = lineage, 0
    local ok, reply = pcall(function()
      if problem then caller.raise("%s", problem) end
      return plain.encode({ values = table.pack(job(key)) }, not self.strict)
    end)
    if not ok and type(reply) == "string" then reply = reply:gsub("Bad file descriptor$", UNREADABLE) end
    return ok and reply or plain.encode({ error = reply }, true)
  end
  local last = #self.children + 1
  self.children[last] = core.fork(body, core.temporary_folder(), self.interactive)
  self.keys[last] = key
  self.deadlines[last] = self.timeout and os.time() + self.timeout or math.huge
end

---@param position integer
---@return any key
---@return moonjar.Child
function Pool:remove(position)
  table.remove(self.deadlines, position)
  return table.remove(self.keys, position), table.remove(self.children, position)
end

---Waits for some job to end. Returns nothing if none is running.
---@param meanwhile? fun() is called every so often
---@return any key
---@return moonjar.Reply
function Pool:wait(meanwhile)
  while #self.children > 0 do
    if meanwhile then meanwhile() end
    local ready = core.await(self.children, LONGEST_WAIT)
    if ready then
      local key, child = self:remove(ready)
      local text, crash = child:finish()
      return key, crash and { crash = crash } or plain.decode(text)
    elseif os.time() > self.deadlines[1] then
      local key, child = self:remove(1)
      child:close()
      return key, { crash = ("was still running after %g seconds"):format(self.timeout) }
    end
  end
  return nil, {}
end

---Kills the jobs whose answers no longer matter.
---@param is_useless? fun(key: any): boolean by default, all of them
function Pool:cancel(is_useless)
  for position = #self.children, 1, -1 do
    if not is_useless or is_useless(self.keys[position]) then select(2, self:remove(position)):close() end
  end
end

function Pool:__close()
  self:cancel()
end

---What a job returned. What it raised is raised here.
---@param reply moonjar.Reply
---@param name string what to call the job
---@return any ...
function M.values(reply, name)
  if reply.crash then caller.raise("%s %s", name, reply.crash) end
  if not reply.values then error(reply.error, 0) end
  return table.unpack(reply.values, 1, reply.values.n)
end

return M
