-- moonjar.search: one run for each seed, until one does not complete.
local fields = require "moonjar.fields"
local jobs = require "moonjar.explore.jobs"
local progress = require "moonjar.progress"
local trial = require "moonjar.explore.trial"

local M = {}

---@class moonjar.Search
---@field seeds? integer how many to try, from 1 up; 100 by default
---@field args? (string|number)[] for main
---@field jobs? integer how many run at once; by default as --jobs says, or one for each processor
---@field shard? string "K/N": only every N-th seed, from the K-th; by default as --shard says

local CHECKS = {
  seeds = fields.positive, args = fields.of_type "table", jobs = fields.positive, shard = jobs.parse_shard,
}

---@param given moonjar.Options
---@param main? string
---@param how moonjar.Search
---@return integer? seed
---@return moonjar.Result? result
function M.search(given, main, how)
  local search = fields.check("search", how, CHECKS)
  local prepared, last = trial.prepare(given), search.seeds or 100
  local seed, step, count = jobs.share(last, search.shard)
  local pool <close> = jobs.pool { jobs = search.jobs }
  local line <close> = progress.start()

  local function run(with_seed)
    local vm <close> = trial.open(prepared, { seed = with_seed })
    return vm:run(main, table.unpack(search.args or {}))
  end
  local function failure(with_seed)
    local result = run(with_seed)
    return not trial.completes(result) and result
  end
  if not prepared.budget then
    pool:start(0, function() return run(0).ticks end)
    prepared.budget = trial.budget(jobs.values(select(2, pool:wait()), "the run with seed 0"))
  end

  -- Once a seed has failed, only the smaller ones that are still running can change the answer.
  local found, found_reply, done = nil, nil, 0
  while true do
    while not found and seed <= last and pool:has_room() do
      pool:start(seed, failure)
      seed = seed + step
    end
    local ended, reply = pool:wait()
    if not ended then break end
    done = done + 1
    line:bar(done, count, "seeds")
    if not reply.values or reply.values[1] then
      found, found_reply = ended, reply
      pool:cancel(function(other) return other > ended end)
    end
  end
  if not found_reply then return nil end
  return found, jobs.values(found_reply, "the run with seed " .. found)
end

return M
