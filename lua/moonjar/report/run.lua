-- Follows one vm, and makes the section of a report that shows its run.
local caller = require "moonjar.caller"
local evidence = require "moonjar.report.evidence"
local findings = require "moonjar.verdict.findings"
local outcome = require "moonjar.outcome"
local paths = require "moonjar.memory.path"
local timeline = require "moonjar.report.timeline"
local utils = require "pl.utils"
local verdicts = require "moonjar.verdict"
local words = require "moonjar.words"

local M = {}

local MOST_FINDINGS, MOST_STEPS, MOST_OUTPUT = 3, 12, 8 * 1024

---The steps around the one most to blame.
---@param path moonjar.Path
---@return table[]
local function diagram(path)
  local lines, holder = paths.fold(path)
  local steps, first = {}, math.max(2, holder - MOST_STEPS // 2)
  for i, line in ipairs(lines) do
    if i == 1 or i >= first and #steps < MOST_STEPS then
      local name, detail = line:match "^(.-) %-> (.*)"
      steps[#steps + 1] = { name = name, detail = detail:gsub("  x ", " × "), origin = i == holder and "own" or "jdk" }
    elseif i == 2 then
      steps[2] = { name = "...", detail = words.count(first - 2, "step"), origin = "jdk" }
    end
  end
  return steps
end

---@param section? moonjar.Section
---@return table[]
local function holders(section)
  local list = {}
  for i, finding in ipairs(section and section.findings or {}) do
    if i > MOST_FINDINGS then break end
    local title, site = { findings.amount(finding), finding.detail }, finding.sites[1]
    title[#title + 1] = finding.hold ~= "live" and findings.HOLDS[finding.hold] or nil
    list[i] = {
      title = table.concat(title, ", "), paths = require "pl.tablex".imap(diagram, finding.paths),
      verb = findings.verb(finding), site = site and words.frame(site.frame),
    }
  end
  return list
end

---@param vm moonjar.Vm
---@param result moonjar.Result
---@return string[][]
local function how_to_repeat(vm, result)
  local config, program = vm.plan.config, vm.program
  return {
    { "program", program and utils.quote_arg { program.name, table.unpack(program.arguments) } or "calls from Lua" },
    { "options", utils.quote_arg(config.arguments) },
    { "class path", table.concat(vm.plan.classpath, "\n") },
    { "seed", tostring(config.seed or 0) },
    { "ticks", words.number(result.ticks) },
    { "fingerprint", result.fingerprint },
    { "repeatable", result.repeatable and "yes" or ("no, because of %s"):format(result.outside) },
  }
end

---@param result moonjar.Result
---@return table[]
local function output(result)
  local list = {}
  for _, stream in ipairs { { "stdout", "standard output" }, { "stderr", "standard error" } } do
    local text = result[stream[1]] or ""
    local title = (#text > MOST_OUTPUT and "The end of its " or "Its ") .. stream[2]
    list[#list + 1] = text ~= "" and { title = title, text = text:sub(-MOST_OUTPUT) } or nil
  end
  return list
end

---@param vm moonjar.Vm
---@param run table the section to fill
---@return fun(): boolean finish to be called before the vm closes; false if the vm never ran
function M.follow(vm, run)
  local history, verdict = timeline.follow(vm), nil
  run.name = caller.position() or ""
  local function at_shortage()
    vm:unlisten("oom", at_shortage)
    verdict, run.shortage = vm.verdict or verdicts.reach(vm, vm.shortage), { moment = history:mark() }
    evidence.gather(run, vm, verdict)
  end
  vm:listen("oom", at_shortage)

  return function()
    if #history.marked == 0 then return false end
    if not verdict then
      verdict = verdicts.reach(vm)
      evidence.gather(run, vm, verdict)
    end
    local result, section = vm:result(), verdict.sections[1]
    verdicts.conclude(verdict, vm, result)
    run.verdict, run.holders = tostring(verdict), holders(section)
    run.focus = verdict.area or section and #section.findings > 0 and section.area or "heap"
    run.ending = result.outcome and "The program " .. outcome.ending(result) .. "."
    run.timeline, run.output, run["repeat"] = history:finish(), output(result), how_to_repeat(vm, result)
    return true
  end
end

return M
