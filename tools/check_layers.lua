-- Checks that each folder of src/ includes only what it may. Usage: lua5.4 tools/check_layers.lua FILE...
local Set = require "pl.Set"

-- Each of these may use itself and those before it.
local LAYERS = { "base", "classfile", "core", "heap", "offheap", "classes", "threads", "interp", "jdk", "observe" }

-- The front ends are embedders: they see the public headers and nothing of the VM's insides.
local allowed = { lua = Set { "moonjar", "lua" }, cli = Set { "moonjar", "lua", "cli" } }
for rank, layer in ipairs(LAYERS) do
  allowed[layer] = Set { "moonjar", table.unpack(LAYERS, 1, rank) }
end

local faults = 0

---@param format string
local function report(format, ...)
  io.stderr:write(format:format(...), "\n")
  faults = faults + 1
end

---@param file string
---@param layer string
local function check(file, layer)
  local number = 0
  for line in io.lines(file) do
    number = number + 1
    local quote, folder = line:match '^%s*#%s*include%s*(["<])([^/">]+)/'
    local ours = folder and (quote == '"' or allowed[folder])
    if ours and not allowed[layer][folder] then
      report("%s:%d: src/%s may not include %s/", file, number, layer, folder)
    end
  end
end

for _, file in ipairs(arg) do
  local layer = file:gsub("^%./", ""):match "^src/([^/]+)/"
  if allowed[layer] then
    check(file, layer)
  elseif layer then
    report("%s: src/%s is not a layer that tools/check_layers.lua knows", file, layer)
  end
end
os.exit(faults == 0)
