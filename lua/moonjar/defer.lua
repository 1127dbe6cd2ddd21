---For a `<close>` variable: calls `action` however its block is left.
---@param action fun()
---@return table closer
return function(action)
  return setmetatable({}, { __close = function() action() end })
end
