-- A temporary folder in which a spec writes files and runs moonjar as a user would.
local dir = require "pl.dir"
local path = require "pl.path"
local paths = require "spec.support.paths"
local process = require "spec.support.process"
local utils = require "pl.utils"

---@class spec.Sandbox
---@field root string
local Sandbox = {}
Sandbox.__index = Sandbox

---@param files? table<string, string> the text of each, by its path in the sandbox
---@return spec.Sandbox
function Sandbox.new(files)
  local root = process.check { "mktemp", "-d", "--suffix= 沙盒" }.stdout:match "[^\n]*"
  local sandbox = setmetatable({ root = root }, Sandbox)
  for name, text in pairs(files or {}) do sandbox:write(name, text) end
  return sandbox
end

function Sandbox:remove()
  process.check { "rm", "-rf", self.root }
end

Sandbox.__close = Sandbox.remove

---@param name string
---@return string
function Sandbox:path(name)
  return self.root .. "/" .. name
end

---@param name string
---@param text string
---@return string path
function Sandbox:write(name, text)
  assert(dir.makepath(path.dirname(self:path(name))))
  assert(utils.writefile(self:path(name), text, true))
  return self:path(name)
end

---Packs a folder of classes with the JDK's jar tool.
---@param name string
---@param classes string
---@param manifest? string more lines for it
---@return string path
function Sandbox:jar(name, classes, manifest)
  assert(dir.makepath(path.dirname(self:path(name))))
  local lines = self:write("manifest.txt", (manifest or "") .. "\n")
  process.check { paths.jdk() .. "/bin/jar", "cfm", self:path(name), lines, "-C", classes, "." }
  return self:path(name)
end

---@param program string[] what goes before the command's words
---@param command spec.Command
---@return spec.Outcome
function Sandbox:run(program, command)
  local whole = { cwd = self.root, env = command.env, stdin = command.stdin, timeout = command.timeout }
  table.move(program, 1, #program, 1, whole)
  return process.run(table.move(command, 1, #command, #program + 1, whole))
end

---@param command spec.Command its arguments
---@return spec.Outcome
function Sandbox:moonjar(command)
  return self:run({ paths.moonjar }, command)
end

---@param command spec.Command its arguments
---@return spec.Outcome
function Sandbox:java(command)
  return self:run({ paths.jdk() .. "/bin/java" }, command)
end

return Sandbox
