-- --jobs and --shard, for a script or for specs.
local cli = require "moonjar.cli"
local core = require "moonjar.core"
local jobs = require "moonjar.explore.jobs"

local M = {}

---Takes the two options out of some arguments, and makes them the defaults of every sweep and search.
---@param args string[]
---@param last integer the last place at which they count
---@return true?
---@return string? err
function M.take_options(args, last)
  local count = #args
  local number = cli.take_option(args, "--jobs", last)
  local shard = cli.take_option(args, "--shard", last - (count - #args))
  if number then
    jobs.defaults.jobs = number:find "^%d%d?%d?%d?$" and tonumber(number) ~= 0 and tonumber(number) or nil
    if not jobs.defaults.jobs then return nil, ("--jobs: expected a number from 1 to 9999, not %q"):format(number) end
  end
  if shard then
    local problem
    jobs.defaults.shard, problem = jobs.parse_shard(shard)
    if problem then return nil, "--shard: " .. problem end
  end
  return true
end

---Makes the shard one of specs, so that each sweep in them stays whole. A spec's name decides its shard, so machines
---agree whatever order they find the files in.
function M.shard_specs()
  local shard, LOADER = jobs.defaults.shard, "busted.modules.filter_loader"
  if not shard then return end
  jobs.defaults.shard = nil
  local load_filters = require(LOADER)()
  local function load_ours_too(busted, ...)
    local function is_ours(name)
      local context = busted.context.get()
      local hash = core.hash(("%s %s"):format(context.descriptor ~= "file" and context.name or "", name))
      return nil, tonumber(hash:sub(1, 8), 16) % shard.parts == shard.part - 1
    end
    busted.subscribe({ "register", "it" }, is_ours, { priority = 1 })
    busted.subscribe({ "register", "pending" }, is_ours, { priority = 1 })
    return load_filters(busted, ...)
  end
  package.loaded[LOADER] = function() return load_ours_too end
end

return M
