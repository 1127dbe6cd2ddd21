-- Commands about memory.
local size = require "moonjar.size"
local syntax = require "moonjar.repl.syntax"
local tabulate = require "moonjar.tabulate"
local types = require "moonjar.vm.types"
local words = require "moonjar.words"

local SPACES = { "heap", "eden", "from", "to", "old", "metaspace", "direct", "native", "stacks", "ram" }
local IN_HEAP = { eden = true, from = true, to = true, old = true }
local LIMITS = { "heap", "metaspace", "direct", "ram", "threads" }
local WIDEST_BAR, NEARLY_FULL, MOST_ROWS, MOST_SITE_FRAMES = 40, 0.9, 15, 12

---@param repl moonjar.Repl
---@param usage moonjar.Usage
---@param limit integer
---@return string
local function bar(repl, usage, limit)
  local width = math.max(10, math.min(WIDEST_BAR, repl.console:width() - 50))
  local function cells(bytes) return math.min(width, math.ceil(width * bytes / math.max(1, limit))) end
  local used = cells(usage.used)
  local committed = math.max(used, cells(usage.committed))
  return ("[%s%s%s]"):format(repl.console:paint(usage.used > NEARLY_FULL * limit and "red" or "cyan", ("#"):rep(used)),
    ("."):rep(committed - used), (" "):rep(width - committed))
end

---@param repl moonjar.Repl
local function memory(repl)
  local spaces = repl:vm():memory()
  for _, name in ipairs(SPACES) do
    local usage = spaces[name]
    local limit = usage.max or spaces.ram.max or usage.committed
    repl:say("%-10s%s %9s of %s", (IN_HEAP[name] and "  " or "") .. name, bar(repl, usage, limit),
      size.format(usage.used),
      usage.max and ("%9s %3.0f%%"):format(size.format(limit), 100 * usage.used / math.max(1, limit)) or "the RAM")
  end
  repl:say_in("faint", "# is in use, garbage included; . is committed; the bar ends at the limit")
end

---@param repl moonjar.Repl
---@param text string
local function gc(repl, text)
  local vm, collections = repl:vm(), {}
  local before = vm:memory()
  local _hook <close> = vm:on("gc_end", function(e) collections[#collections + 1] = e end)
  repl:perform(("vm:gc(%s)"):format(text ~= "" and syntax.literal(text) or ""))
  for _, e in ipairs(collections) do repl:say("%s", require "moonjar.repl.stops".collection(e)) end
  local after = vm:memory()
  for _, name in ipairs { "eden", "from", "old", "metaspace", "direct", "native" } do
    local from, to = size.format(before[name].used), size.format(after[name].used)
    if from ~= to then repl:say("  %-10s%9s -> %s", name, from, to) end
  end
end

---@param repl moonjar.Repl
---@param text string
local function limit(repl, text)
  local vm, given, limits = repl:vm(), text:gsub("(%d)%s+(%a?[Bb])%f[%A]", "%1%2"), {}
  local rest = given:gsub("(%a+)[%s=]+([^%s,]+),?", function(name, value)
    limits[name] = name == "threads" and tonumber(value) or value
    return ""
  end)
  if rest:find "%S" then repl:refuse("expected an area and a size, as in limit heap 64m, not %s", text) end
  if text ~= "" then repl:perform("vm:limit " .. syntax.literal(limits)) end
  for _, name in ipairs(LIMITS) do
    local usage = vm:memory()[name]
    if usage and (text == "" or limits[name]) then
      repl:say("%-10s%s, with %s in use%s", name, usage.max and "at most " .. size.format(usage.max) or "no limit",
        size.format(usage.used), name == "heap" and " (the empty survivor space does not count)" or "")
    elseif limits[name] then
      repl:say("%-10sat most %d", name, limits[name])
    end
  end
end

---@param repl moonjar.Repl
---@param text string
local function fail(repl, text)
  repl:vm()
  local area, rest = text:match "^(%S*)(.*)$"
  local plan = { area = area ~= "" and area or nil }
  rest = rest:gsub("(%a+)[%s=]+(%d+)", function(name, count)
    plan[name] = tonumber(count)
    return ""
  end)
  if rest:find "%S" then repl:refuse("expected an area, then after N or times N, not %s", text) end
  repl:perform("vm:fail " .. syntax.literal(plan))
  repl:say("In %s, %s will succeed, and then %s will fail.", area, words.count(plan.after or 0, "more request"),
    words.number(plan.times or 1))
end

---@param repl moonjar.Repl
---@param text string
local function histogram(repl, text)
  local all, rows = repl:vm():histogram(), {}
  local most, wanted = tonumber(text:match "^%d+$") or MOST_ROWS, text:find "%D" and text or ""
  for _, row in ipairs(all) do
    local class = words.class(row.class)
    if #rows < most and class:find(wanted, 1, true) then
      rows[#rows + 1] = { bytes = size.format(row.bytes), objects = words.number(row.count), class = class }
    end
  end
  local bytes, count = require "moonjar.memory.shares".total(all)
  local total = "in all, of " .. words.count(#all, "class", "classes")
  rows[#rows + 1] = { bytes = size.format(bytes), objects = words.number(count), class = total }
  repl:say("%s", tabulate.format(rows, { "bytes", "objects", "class" }))
end

---@param repl moonjar.Repl
---@param text string
---@return string? code that lists the live objects, if the text names a class
local function instances_code(repl, text)
  local element, brackets = text:match "^([%a_\128-\255][%w_.$\128-\255]*)([%[%]]*)$"
  local first = element and element:match "^[^.]*"
  if not first or repl.scope.declared[first] or repl.scope:find_java(first) then return nil end
  local class = types.LETTERS[element] and element or repl:class_name(element)
  return class and ("vm:instances(%s)"):format(syntax.literal(class .. brackets))
end

---A class stands for its middle instance, which in a leak is one of the many.
---@param repl moonjar.Repl
---@param text string
---@return moonjar.Handle object
---@return string code
local function subject(repl, text)
  local listing = instances_code(repl, text)
  if not listing then return repl:object(text) end
  local all = assert(repl:compile("return " .. listing))()
  if #all == 0 then repl:refuse("no %s is alive", text) end
  local middle = (#all + 1) // 2
  local name = repl:name(all[middle], ("%s[%d]"):format(listing, middle))
  if #all > 1 then repl:say("%s is one of %s that are alive.", name, words.number(#all)) end
  return repl:object(name)
end

---@param repl moonjar.Repl
---@param text string
local function instances(repl, text)
  local listing = instances_code(repl, text) or repl:refuse("expected a class that is loaded%s",
    text ~= "" and ", not " .. text .. require "moonjar.names".hint(text, repl:vm():classes()) or "")
  local all = assert(repl:compile("return " .. listing))()
  for i = 1, math.min(#all, MOST_ROWS) do
    local code = ("%s[%d]"):format(listing, i)
    local name = repl:name(all[i], code)
    local shown = repl:format(all[i], code, { depth = 1, items = 5, width = math.maxinteger })
    repl:say("%s", shown:find(name, 1, true) and shown or name .. " " .. shown)
  end
  repl:say("%s%s alive", #all > MOST_ROWS and "... " or "", words.number(#all))
end

---@param repl moonjar.Repl
---@param text string
local function why(repl, text)
  local object, code = subject(repl, text)
  local paths = repl:vm():why(object)
  local endings = {} -- of the paths shown, so that one that joins another is not shown again
  for i, path in ipairs(paths) do
    local lines = require "pl.stringx".splitlines(tostring(path))
    for position, line in ipairs(lines) do
      local reached, way = path[position].object, ("vm:why(%s)[%d][%d].object"):format(code, i, position)
      if reached then lines[position] = ("%s %s"):format(line, repl:name(reached, way)) end
    end
    local ending = table.concat(lines, "\n", 2)
    if #lines > 2 and endings[ending] then lines = { lines[1], "  and on as above" } end
    endings[ending] = true
    repl:say("%s%s", i > 1 and "\n" or "", table.concat(lines, "\n"))
  end
  if #paths == 0 or paths.more then repl:say("%s", paths.more and "\n... and other holders" or tostring(paths)) end
end

---@param facts moonjar.Inspection
---@return string
local function header_text(facts)
  local lock = facts.locked_by and ('locked by "%s"'):format(facts.locked_by) or "unlocked"
  return ("%s, age %d, %s"):format(lock, facts.age, facts.hash and ("hash 0x%x"):format(facts.hash) or "no hash yet")
end

---@param repl moonjar.Repl
---@param object moonjar.Handle
---@param code string
---@param facts moonjar.Inspection
---@return string
local function layout_table(repl, object, code, facts)
  local vm, rows = repl:vm(), {}
  local class, ancestors = vm:class_of(object), {} ---@type moonjar.Handle?, table<string, moonjar.Handle>
  local is_array = vm:facts(assert(class)).component
  while class do ancestors[vm:facts(class).name], class = class, vm:facts(class).super end
  local function field_text(part)
    local machine, holder = vm:open_machine(), ancestors[part.class]
    -- A subclass's field of the same name hides this one from `object[name]`.
    local way = machine:field(object, part.name).holder == holder and ("%s[%q]"):format(code, part.name)
      or ("vm:open_machine():get_declared(%s, vm:class %q, %q)"):format(code, part.class, part.name)
    return repl:brief(machine:get_declared(object, holder, part.name), way, part.type)
  end
  for i, part in ipairs(facts.layout) do
    local row = { offset = part.offset, size = part.size, name = part.name }
    row.type = part.type and words.simple(types.spell(part.type))
    if i == 1 then
      row.value = header_text(facts)
    elseif is_array then
      row.value = part.name:find "length" and #object
    else
      local is_readable, text = pcall(field_text, part) -- padding and the VM's own fields are not
      row.value = is_readable and text or nil
    end
    rows[i] = row
  end
  return tabulate.format(rows, { "offset", "size", "type", "name", "value" })
end

---@param repl moonjar.Repl
---@param text string
local function inspect(repl, text)
  local object, code = subject(repl, text)
  local facts = repl:vm():inspect(object)
  repl:say("%s %s: %s in %s, age %d; it retains %s", tabulate.cell(words.class(facts.class)), repl:name(object, code),
    words.count(facts.size, "byte"), facts.space == "from" and "a survivor space" or facts.space, facts.age,
    size.format(repl:vm():retained(object)))
  repl:say("%s", layout_table(repl, object, code, facts))
  repl:say("%s", facts.site and facts.site[1] and "Allocated" or "Where it was allocated was not recorded.")
  for i, frame in ipairs(facts.site or {}) do
    if i <= MOST_SITE_FRAMES or frame.origin == "own" then
      repl:say("%s  at %s", frame.follows_gap and "  ...\n" or "", tabulate.cell(words.frame(frame)))
    end
  end
end

---@param repl moonjar.Repl
local function native(repl)
  local shares, blocks, rows = require "moonjar.memory.shares", repl:vm():blocks(), {}
  local function site_of(block)
    return shares.line_of(block.site)
  end
  for i, sum in ipairs(shares.merge(blocks, function(block) return block.use .. (site_of(block) or "") end)) do
    local first = sum.members[1]
    if i > MOST_ROWS then break end
    rows[i] = { bytes = size.format(sum.bytes), blocks = sum.count, use = first.use, allocated = site_of(first) }
  end
  local stacks = repl:vm():memory().stacks
  rows[#rows + 1] = { bytes = size.format(stacks.used), blocks = #repl:vm():threads(), use = "stacks" }
  repl:say("%s", tabulate.format(rows, { "bytes", "blocks", "use", "allocated" }))
end

---@param repl moonjar.Repl
---@param text string
local function explain(repl, text)
  if text ~= "" and text ~= "now" then repl:refuse("expected now or nothing, not %s", text) end
  local code = text == "now" and "vm:explain { now = true }" or "vm:explain()"
  repl:vm()
  repl:say("%s", tostring(assert(repl:compile("return " .. code))()))
  repl.journal:add(("print(%s)"):format(code))
end

---@type moonjar.ReplGroup
return {
  title = "Memory",
  {
    name = "explain", usage = "[now]", run = explain, complete = { "now" },
    summary = "Say where the memory went, who allocated it and what holds it", example = "explain",
    details = "After a shortage it speaks of that moment, unless it is given now.",
  },
  { name = "memory", short = { "m" }, run = memory, summary = "Draw each space, up to its limit", example = "memory" },
  {
    name = "histogram", usage = "[N | TEXT]", run = histogram, complete = "class",
    summary = "Count the live objects by class", example = "histogram 30",
    details = "It shows the N biggest classes, or those with the text in their names. Nothing is collected.",
  },
  {
    name = "instances", usage = "CLASS", run = instances, complete = "class",
    summary = "Show some live objects of a class", example = "instances Row",
  },
  {
    name = "why", usage = "OBJECT | CLASS", run = why, complete = "expression",
    summary = "Show what keeps an object alive", example = "why $1",
    details = "A class stands for one of its live objects.",
  },
  {
    name = "inspect", usage = "OBJECT | CLASS", run = inspect, complete = "expression",
    summary = "Show an object's header, layout, space, age and birthplace", example = "inspect cache",
  },
  {
    name = "native", run = native,
    summary = "List the memory outside the heap, by the line that allocated it", example = "native",
  },
  {
    name = "gc", usage = "[minor | full | soft]", run = gc, complete = { "minor", "full", "soft" },
    summary = "Collect, and say what was freed, copied and promoted", example = "gc minor",
    details = "The default is full; soft also clears soft references. It changes the run.",
  },
  {
    name = "limit", usage = "[AREA SIZE]...", run = limit, complete = LIMITS,
    summary = "Show or change the limits", example = "limit heap 64m",
    details = "The areas are heap, metaspace, direct, ram and threads. After a limit is raised at a shortage, "
      .. "continue tries the request again.",
  },
  {
    name = "fail", usage = "AREA [after N] [times N]", run = fail, complete = require "moonjar.core".areas,
    summary = "Make requests for memory fail", example = "fail heap after 100",
    details = "N more requests in the area succeed, none by default, and then one fails, or as many as times says.",
  },
  {
    name = "dump", usage = "[-f] FILE.hprof", complete = "file",
    summary = "Write a heap dump that other tools can open", example = "dump heap.hprof",
    run = function(repl, text)
      local vm, file = repl:vm(), require "moonjar.repl.commands.session".file_to_write(repl, text, ".hprof")
      vm:dump(file)
      repl:say("Wrote %s (%s).", require "pl.path".basename(file), size.format(require "pl.path".getsize(file) or 0))
    end,
  },
}
