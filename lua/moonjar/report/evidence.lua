-- What a report shows of one moment, beside the verdict: flame graphs, retained sizes and tables.
local blocks = require "moonjar.verdict.native"
local metaspace = require "moonjar.verdict.metaspace"
local shares = require "moonjar.memory.shares"
local threads = require "moonjar.verdict.threads"
local words = require "moonjar.words"

local M = {}

local MOST_ROWS, DEPTH, MOST_CHILDREN = 12, 12, 12
local LEAST_PART = 300 -- a node of a tree has at least one part in this many of the whole

local FLAME_TITLES = {
  heap = "Where the live objects were allocated (estimated)",
  direct = "Where the direct buffers were allocated",
  native = "Where the native blocks were allocated", mapped = "Where the files were mapped",
  metaspace = "Where the classes were defined", threads = "Where the threads were started",
}

---@class moonjar.ReportNode
---@field name string
---@field bytes integer with its children's
---@field detail? string
---@field origin? string
---@field children? moonjar.ReportNode[] biggest first

---@param name string
---@param list moonjar.Share[] whose sites agree in their outermost `depth` frames
---@param depth integer
---@param least integer bytes
---@return moonjar.ReportNode
local function flame(name, list, depth, least)
  local function frame_of(share) return share.site and share.site[#share.site - depth] end
  local node = { name = name, bytes = shares.total(list), children = {} }
  for _, sum in ipairs(shares.merge(list, function(share)
    local frame = frame_of(share)
    local line = frame and (frame.line or -1) >= 0 and ":" .. frame.line or ""
    return frame and ("%s.%s%s"):format(words.simple(frame.class), frame.method, line)
  end)) do
    if sum.bytes < least then break end
    local child = flame(sum.key, sum.members, depth + 1, least)
    child.origin = frame_of(sum.members[1]).origin
    table.insert(node.children, child)
  end
  return node
end

---@param branch moonjar.Branch
---@param least integer bytes
---@return moonjar.ReportNode
local function retained(branch, least)
  local node = { name = words.class(branch.class or "all"), bytes = branch.bytes }
  node.detail = branch.count > 1 and "× " .. words.number(branch.count) or nil
  for i = 1, math.min(#branch, MOST_CHILDREN) do
    if branch[i].bytes < least then break end
    node.children = node.children or {}
    node.children[i] = retained(branch[i], least)
  end
  return node
end

---@param share { site: moonjar.SiteFrame[]? }
---@return string
local function site_of(share)
  return shares.line_of(share.site) or ""
end

---@param title string
---@param heading string[]
---@param list table[] biggest first
---@param to_row fun(item: table): string[]
---@return table?
local function table_of(title, heading, list, to_row)
  local rows = {}
  for i = 1, math.min(#list, MOST_ROWS) do rows[i] = to_row(list[i]) end
  local note = #list > #rows and ("The largest %d of %s."):format(#rows, words.number(#list)) or nil
  return rows[1] and { title = title, heading = heading, rows = rows, note = note }
end

---@param classes moonjar.ClassShare[]
---@return table?
local function loaders_table(classes)
  local kinds = shares.merge(classes, function(share) return ("%s %s"):format(share.loader, share.hold) end)
  return table_of("Class loaders", { "metaspace", "classes", "loaders", "of class", "state" }, kinds, function(sum)
    local first, loaders = sum.members[1], shares.merge(sum.members, function(share) return share.ref or 0 end)
    return { words.bytes(sum.bytes), words.number(sum.count), words.number(#loaders),
      words.class(first.loader or "(boot)"), first.hold }
  end)
end

---@param list moonjar.BlockShare[]
---@return table?
local function blocks_table(list)
  local heading = { "size", "blocks", "use", "owner", "state", "allocated at" }
  return table_of("Native blocks", heading, shares.sort(list), function(block)
    return { words.bytes(block.bytes), words.number(block.count), block.use, words.class(block.class or ""), block.hold,
      site_of(block) }
  end)
end

---@param list moonjar.ThreadShare[]
---@return table?
local function threads_table(list)
  local kinds = shares.merge(list, function(thread) return words.pattern(thread.name) .. threads.activity(thread) end)
  return table_of("Threads", { "stacks", "threads", "named like", "doing", "started at" }, kinds, function(sum)
    local first = sum.members[1]
    return { words.bytes(sum.bytes), words.number(sum.count), first.name, threads.activity(first), site_of(first) }
  end)
end

---Fills in `flames`, `retained` and `tables`, as of now.
---@param run table a section
---@param vm moonjar.Vm
---@param verdict moonjar.Verdict which says what areas hold much
function M.gather(run, vm, verdict)
  local tree = vm:dominators(DEPTH)
  run.retained, run.flames, run.tables = retained(tree, tree.bytes // LEAST_PART), {}, {}

  local census = vm.census --[[@as moonjar.Census]]
  local view = { machine = vm:open_machine(), census = census, memory = vm:memory(), blocks = census:blocks(true) }
  local by_area = { heap = census:sites(0), metaspace = metaspace.classes(census), threads = census:threads() }
  for _, section in ipairs(verdict.sections) do
    local list = by_area[section.area] or blocks.blocks(view, section.area)
    if #list > 0 and (#section.findings > 0 or section.area == "heap" and #run.flames == 0) then
      local root = flame("all", list, 0, shares.total(list) // LEAST_PART)
      table.insert(run.flames, { title = FLAME_TITLES[section.area], tree = root })
    end
  end
  local function add(each) run.tables[#run.tables + 1] = each end
  add(table_of("Live objects", { "size", "objects", "class" }, vm:histogram(), function(row)
    return { words.bytes(row.bytes), words.number(row.count), words.class(row.class) }
  end))
  add(loaders_table(by_area.metaspace))
  add(blocks_table(view.blocks))
  add(threads_table(by_area.threads))
  census:close()
  vm.census = nil
end

return M
