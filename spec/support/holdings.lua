-- What a process holds of the host.
local lfs = require "lfs"
local utils = require "pl.utils"

local M = {}

---Resident memory leaves out mapped files, whose pages the kernel may take back and so hide growth.
---@param pid? string by default this process
---@return { resident_kb: integer, addresses_gb: integer, descriptors: integer, mappings: integer }
function M.measure(pid)
  local folder = "/proc/" .. (pid or "self")
  local status, descriptors = assert(utils.readfile(folder .. "/status")), 0
  for name in lfs.dir(folder .. "/fd") do
    if tonumber(name) then descriptors = descriptors + 1 end
  end
  return {
    resident_kb = tonumber(status:match "RssAnon:%s*(%d+)"),
    addresses_gb = status:match "VmSize:%s*(%d+)" // 2 ^ 20 | 0,
    descriptors = descriptors, mappings = select(2, assert(utils.readfile(folder .. "/maps")):gsub("\n", "")),
  }
end

---Raises an error if this process holds more descriptors or addresses than it did.
---@param before table from `measure`
---@param spare_descriptors? integer
function M.check_returned(before, spare_descriptors)
  local now = M.measure()
  assert(now.descriptors <= before.descriptors + (spare_descriptors or 0), "descriptors were left open")
  assert(now.addresses_gb <= before.addresses_gb, "addresses were left mapped")
end

return M
