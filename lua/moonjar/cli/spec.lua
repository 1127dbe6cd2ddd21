-- moonjar spec: busted, in this process.
local M = {}

---Busted ends the process itself, with its own exit code.
---@param args string[]
---@return integer exit_code
function M.main(args)
  _G.arg = table.move(args, 1, #args, 1, { [0] = "moonjar spec" })
  require "busted.runner" { standalone = false }
  return 0
end

return M
