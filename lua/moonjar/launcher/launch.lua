-- What java's arguments ask for, gathered as they are read.
local refusal = require "moonjar.launcher.refusal"

---@class moonjar.Launch
---@field options table<string, integer?> the VM's, by their -XX names
---@field properties table<string, string>
---@field arguments string[] the options, as RuntimeMXBean lists them
---@field assertions string[]
---@field log moonjar.Log on standard output
---@field error_log? moonjar.Log
---@field file_log? moonjar.Log
---@field collectors table<string, string> the option that asked for each
---@field classpath? string
---@field module_path? string
---@field upgrade_path? string
---@field patches { module: string, path: string }[]
---@field boot_classpath? string
---@field heap_dump_path? string
---@field source? string the version that --source gave
---@field program? moonjar.Program with real paths
---@field lenient? boolean whether unknown options pass
---@field show? string an option that prints something first, such as -version
---@field finished? boolean whether that is all there is to do
---@field notices string[] lines for standard error
local Launch = {}
Launch.__index = Launch

-- HotSpot stops at 136k, but textbooks use 128k.
local SMALLEST_STACK = 128 * 1024

---@return moonjar.Launch
function Launch.new()
  return setmetatable({
    options = {}, properties = {}, arguments = {}, assertions = {}, log = {}, collectors = {}, patches = {},
    notices = {},
  }, Launch)
end

---@param key string
---@param value string
function Launch:set_property(key, value)
  self.properties[key] = value
end

---Sets the first free one of PREFIX.0, PREFIX.1 and so on, which is how the module system takes a list.
---@param prefix string
---@param value string
function Launch:add_property(prefix, value)
  local index = 0
  while self.properties[prefix .. "." .. index] do index = index + 1 end
  self.properties[prefix .. "." .. index] = value
end

---@param bytes integer 0 for the default
function Launch:set_stack(bytes)
  if bytes > 0 and bytes < SMALLEST_STACK then
    refusal.option("The Java thread stack size specified is too small. Specify at least %dk", SMALLEST_STACK >> 10)
  end
  self.options.StackSize = bytes > 0 and bytes or nil
end

---@param line string
function Launch:notice(line)
  self.notices[#self.notices + 1] = line
end

---Says that the run goes on without something.
---@param what string
---@param reason string
function Launch:ignore(what, reason)
  self:notice(("moonjar: ignoring %s: %s"):format(what, reason))
end

return Launch
