-- Counts the lines that a build with -Db_coverage=true has run. Usage: lua5.4 tools/coverage.lua reset|report BUILD
-- The report lists the lines missed in BUILD/missed.txt, and fails if src/ or lua/ is below the goal.
local dir = require "pl.dir"
local json = require "dkjson"
local List = require "pl.List"
local path = require "pl.path"
local process = require "spec.support.process"
local tablex = require "pl.tablex"
local utils = require "pl.utils"

local GOAL = 90
local MOST_LINES = 4096 -- as in spec/support/coverage.c

local command, build = table.unpack(arg)
local lua_files = dir.getallfiles("lua/moonjar", "*.lua")

---@alias Lines table<string, table<integer, boolean>> by file and line of code, whether it ran

local function reset()
  process.check { "find", build, "-name", "*.gcda", "-delete" }
  for _, file in ipairs(lua_files) do
    local marks = path.join(build, "lines", file)
    assert(dir.makepath(path.dirname(marks)))
    assert(utils.writefile(marks, ("\0"):rep(MOST_LINES), true))
  end
end

---@return Lines
local function c_lines()
  local objects, files = dir.getallfiles(build, "*.gcno"), {}
  local output = process.check(List { "gcov", "--json-format", "--stdout" }:extend(objects)).stdout
  for object in output:gmatch "[^\n]+" do
    for _, source in ipairs(json.decode(object).files) do
      local file = path.normpath(source.file):match "^%.%./(src/.*)"
      for _, line in ipairs(file and source.lines or {}) do
        files[file] = files[file] or {}
        files[file][line.line_number] = files[file][line.line_number] or line.count ~= 0
      end
    end
  end
  return files
end

---A line of code is one that has an instruction, except for a bare `end`: after a `return` that can never run.
---@return Lines
local function lua_lines()
  local files = {}
  for _, file in ipairs(lua_files) do
    local text, marks = utils.readlines(file), assert(utils.readfile(path.join(build, "lines", file), true))
    files[file] = {}
    for digits, opcode in process.check { "luac5.4", "-p", "-l", file }.stdout:gmatch "\t%[(%d+)%]\t(%u+)" do
      local line = tonumber(digits) --[[@as integer]]
      if opcode ~= "VARARGPREP" and not text[line]:find "^%s*end[%s,)}]*$" then
        files[file][line] = marks:byte(line + 1) == 1
      end
    end
  end
  return files
end

---Prints the share of each folder, then of the whole.
---@param top string
---@param files Lines
---@param missed file*
---@return boolean is_enough
local function report(top, files, missed)
  local run, all = {}, {}
  for file, lines in tablex.sort(files) do
    local text = utils.readlines(file)
    for line, ran in tablex.sort(lines) do
      for _, folder in ipairs { path.dirname(file), top } do
        run[folder], all[folder] = (run[folder] or 0) + (ran and 1 or 0), (all[folder] or 0) + 1
      end
      if not ran then missed:write(("%s:%d: %s\n"):format(file, line, text[line])) end
    end
  end
  for folder in tablex.sort(all, function(a, b) return b == top or a ~= top and a < b end) do
    print(("%-28s %6d of %6d lines  %5.1f%%"):format(folder, run[folder], all[folder],
      1000 * run[folder] // all[folder] / 10))
  end
  print()
  io.stdout:flush()
  return 100 * run[top] >= GOAL * all[top]
end

if command == "reset" then return reset() end
local missed <close> = assert(io.open(build .. "/missed.txt", "w"))
local c_is_enough, lua_is_enough = report("src/", c_lines(), missed), report("lua/", lua_lines(), missed)
print(("The lines that did not run are in %s/missed.txt."):format(build))
io.stdout:flush()
if not (c_is_enough and lua_is_enough) then utils.quit(1, "Coverage is below %d%%.", GOAL) end
