-- Shares out the jobs among the trials of a search for a least limit, and keeps what came of each.
--
-- The search follows one path (bracket.lua). Spare jobs only try what it may ask for, so the answer does not depend on
-- how many there are.
local Bracket = require "moonjar.explore.bracket"
local jobs = require "moonjar.explore.jobs"
local List = require "pl.List"
local progress = require "moonjar.progress"
local trial = require "moonjar.explore.trial"
local utils = require "pl.utils"

local SURVEY = "survey" -- the key of its job

---@class moonjar.Try
---@field budget integer
---@field has_ended? boolean
---@field result? moonjar.Result none if the VM could not start, which only means that the limit is too low
---@field peak? integer

---@class moonjar.Tries
---@field quest moonjar.Quest
---@field try fun(quest: moonjar.Quest, value: integer, budget: integer): moonjar.Result, integer
---@field budget integer for trials that start now
---@field made table<integer, moonjar.Try> by their limits, in units
---@field pool moonjar.Pool
---@field line moonjar.Progress
local Tries = {}
Tries.__index = Tries

---@param quest moonjar.Quest
---@param try fun(quest: moonjar.Quest, value: integer, budget: integer): moonjar.Result, integer
---@param budget integer
---@return moonjar.Tries
function Tries.new(quest, try, budget)
  return setmetatable({
    quest = quest, try = try, budget = budget, made = {}, pool = jobs.pool {}, line = progress.start(),
  }, Tries)
end

---@param at integer
---@return boolean? completes nil if that is not known, as when a trial spent a budget that has been raised since
function Tries:completes(at)
  local made = self.made[at]
  if not made or not made.has_ended then return nil end
  if made.result and made.result.outcome == "budget" and made.budget < self.budget then return nil end
  return made.result ~= nil and trial.completes(made.result)
end

---Has some jobs try what a search may need next, and stops those that are busy in vain.
---@param bracket moonjar.Bracket
---@param count integer
function Tries:steer(bracket, count)
  local wanted = bracket:foresee(utils.bind1(self.completes, self), count)
  self.pool:cancel(function(at) return at ~= SURVEY and not wanted:contains(at) end)
  for at in wanted:iter() do
    if not List(self.pool.keys):contains(at) then
      self.made[at] = { budget = self.budget }
      self.pool:start(at, function() return self.try(self.quest, at * self.quest.limit.unit, self.budget) end)
    end
  end
end

---@param at integer|string
---@return string
function Tries:name(at)
  return at == SURVEY and "the largest" or self.quest.show(at * self.quest.limit.unit)
end

---Waits for a job to end.
---@return moonjar.Reply? reply if it was the survey
function Tries:wait()
  local names = List(self.pool.keys):map(utils.bind1(self.name, self)):concat ", "
  local at, reply = self.pool:wait(function() self.line:update("limits on %s: trying %s", self.quest.area, names) end)
  if at == SURVEY then return reply end
  local made, value = self.made[at], at * self.quest.limit.unit
  if reply.crash then jobs.values(reply, "the run with a limit of " .. value) end
  made.has_ended, made.result, made.peak = true, table.unpack(reply.values or {})
end

---Runs a survey in one job, while the others follow a search.
---@param survey fun(): ...
---@param meanwhile moonjar.Bracket
---@return any ... what the survey returned
function Tries:survey(survey, meanwhile)
  self.pool:cancel()
  self.pool:start(SURVEY, survey)
  while true do
    self:steer(meanwhile, self.pool.size - 1)
    local reply = self:wait()
    if reply then return jobs.values(reply, "the run") end
  end
end

---@param bracket moonjar.Bracket
---@return integer answer in units
function Tries:settle(bracket)
  local limit = self.quest.limit
  while true do
    bracket = bracket:follow(utils.bind1(self.completes, self))
    if not bracket.at then return bracket.passes end
    local packed = trial.packed_limit(limit.flags)
    if packed then bracket = Bracket.new(bracket.fails, bracket.passes, packed // limit.unit) end
    self:steer(bracket, self.pool.size)
    self:wait()
  end
end

function Tries:__close()
  self.pool:cancel()
  self.line:clear()
end

return Tries
