-- Commands that say where to stop.
local core = require "moonjar.core"
local names = require "moonjar.names"
local points = require "moonjar.repl.points"
local syntax = require "moonjar.repl.syntax"

---@param repl moonjar.Repl
---@param condition? string
local function check_condition(repl, condition)
  if not condition then return end
  local chunk, problem = repl:compile(("return (%s)"):format(syntax.translate(condition)))
  if not chunk then repl:refuse("%s", problem) end
end

---@param repl moonjar.Repl
---@param text string
---@return string subject
---@return string? condition
local function split_condition(repl, text)
  local subject, condition = (" " .. text):match "^(.-)%sif%f[^%w_]%s*(.*)$"
  check_condition(repl, condition)
  return subject and (subject:match "^%s*(.*%S)" or "") or text, condition
end

---@param point moonjar.Point
---@return string
local function describe(point)
  return point.what .. (point.condition and " if " .. point.condition or "")
end

---@param repl moonjar.Repl
---@param point table
local function announce(repl, point)
  repl:say("%s %s: %s", point.kind, point.id, describe(point))
end

---@param repl moonjar.Repl
---@param point moonjar.Point
---@return string? why nil if the breakpoint has bound
---@return boolean? is_hopeless whether its class is loaded, and lacks the place
local function why_pending(repl, point)
  local hook, vm = assert(point.hook), repl:vm()
  local bound, why = hook:bound()
  if bound then return nil end
  local class = hook.filter.class or hook.filter.file:gsub("%.java$", "")
  if vm:find_class(class) then return why, hook.filter.method ~= nil end
  local known = vm:classpath_classes()
  if #names.ending_in(class, known) > 0 then return "its class is not loaded yet" end
  local hint = names.hint(class, require "pl.List"(known):clone():extend(vm:classes())) -- its own win a tie
  return ("no class %s is loaded or on the class path%s"):format(class, hint)
end

---@param temporary boolean
---@return fun(repl: moonjar.Repl, text: string)
local function breaker(temporary)
  return function(repl, text)
    local subject, condition = split_condition(repl, text)
    local place = require "moonjar.repl.places".resolve(repl, subject)
    local point = points.add(repl, {
      kind = temporary and "Temporary breakpoint" or "Breakpoint", what = place, condition = condition,
      temporary = temporary, call = "vm:break_at(" .. syntax.literal(place), parameter = "",
    })
    local why, is_hopeless = why_pending(repl, point)
    if is_hopeless then
      points.delete(repl, point)
      repl.points_made = repl.points_made - 1
      repl:refuse("%s", why)
    end
    repl:say("%s %d at %s%s", point.kind, point.id, describe(point), why and (" (pending: %s)"):format(why) or "")
  end
end

---@param repl moonjar.Repl
---@param class moonjar.Handle
---@param name string
---@return string class that declares the field
local function declaring_class(repl, class, name)
  local vm, all = repl:vm(), {}
  local each = class ---@type moonjar.Handle?
  while each do
    for _, field in ipairs(vm:members(each).fields) do
      if field.name == name then return vm:facts(each).name end
      all[#all + 1] = field.name
    end
    each = vm:facts(each).super
  end
  return repl:refuse("%s has no field %s%s", vm:facts(class).name, name, require "moonjar.fields".choices(name, all))
end

---@param repl moonjar.Repl
---@param text string
---@return string owner an expression or a class
---@return string field
local function split_field(repl, text)
  local owner, field = text:match "^(.+)%.([^.%s]+)$"
  if owner then return owner, field end
  for name, holder, _, is_static in repl.scope:java_variables() do
    if name == text and is_static then return repl:vm():facts(holder).name, name end
    if name == text and core.is_handle(holder) then return "this", name end
    if name == text then repl:refuse("%s is a local, not a field: try break PLACE if CONDITION", name) end
  end
  return repl:refuse "expected a field, as in count, Cache.size or $1.next", ""
end

---@param event string
---@return fun(repl: moonjar.Repl, text: string)
local function watcher(event)
  return function(repl, text)
    local vm, subject, condition = repl:vm(), split_condition(repl, text)
    local owner, field = split_field(repl, subject)
    local class_name = owner:find "^[%a_\128-\255][%w_.$\128-\255]*$" and not repl.scope:find_java(owner:match "^[^.]*")
      and repl:class_name(owner)
    local object, code
    if not class_name then object, code = repl:object(owner) end
    local class = object and vm:class_of(object) or vm:find_class(class_name --[[@as string]])
    local filter = syntax.literal { class = class and declaring_class(repl, class, field) or class_name, field = field }
    announce(repl, points.add(repl, {
      kind = "Watchpoint", condition = condition, parameter = "e", of_object = object ~= nil,
      what = ("%s %s.%s"):format(event == "field_read" and "reads of" or "writes to",
        class_name or repl:name(object, code), field),
      call = ("vm:on(%q, %s"):format(event, code and filter:gsub(" }$", ", object = " .. code .. " }") or filter),
    }))
  end
end

-- What `catch` takes, by its word.
local CATCHES = {
  throw = { event = "throw", what = "a throw", class = true, subclasses = true },
  alloc = { event = "alloc", what = "an allocation", class = true, size = true },
  native = { event = "native_alloc", what = "an allocation outside the heap", size = true },
  gc = { event = "gc_end", what = "a collection", kinds = { minor = true, full = true } },
  load = { event = "class_load", what = "the loading", class = true },
  unload = { event = "class_unload", what = "the unloading", class = true },
  thread = { event = "thread_start", what = "the start of a thread" },
  oom = { event = "oom", what = "every shortage" },
}

local CATCH_WORDS = {
  "throw", "alloc", "native", "gc", "load", "unload", "thread", "oom", "shortage", "uncaught", after = "class",
}

---A class that is not known yet may turn up in any package.
---@param repl moonjar.Repl
---@param word string
---@return string
local function class_glob(repl, word)
  local element, brackets = word:match "^([^%[]*)(.*)$"
  if word:find "[*?]" or require "moonjar.vm.types".LETTERS[element] then return word end
  return (repl:class_name(element) or element:find "%." and element or "*." .. element) .. brackets
end

---@param repl moonjar.Repl
---@param text string
local function catch(repl, text)
  local subject, condition = split_condition(repl, text)
  local given = require "pl.stringx".split(subject)
  repl:vm()
  if points.DEFAULTS[subject] and not condition then return announce(repl, points.add_default(repl, subject)) end
  local word = given[1] and given[1]:find "[%u.*]" and "throw" or table.remove(given, 1)
  local kind = CATCHES[word] or repl:refuse("expected an exception's class or a kind of event%s",
    require "moonjar.fields".choices(word, CATCH_WORDS))
  local filter, what, test = {}, kind.what, nil
  for _, each in ipairs(given) do
    if kind.size and each:find "^%d" then
      filter.min_size, what = each, ("%s of %s or more"):format(what, require "moonjar".format_bytes(each))
    elseif kind.kinds and kind.kinds[each] then
      test, what = ("e.kind == %q"):format(each), ("a %s collection"):format(each)
    elseif kind.class and not filter.class then
      filter.class, filter.subclasses = class_glob(repl, each), kind.subclasses
      what = ("%s of %s"):format(what, filter.class)
    else
      repl:refuse("catch %s takes no %s; see help catch", word, each)
    end
  end
  announce(repl, points.add(repl, {
    kind = "Catchpoint", what = what .. (kind.class and not filter.class and what:find "^the" and " of a class" or ""),
    condition = condition, test = test, parameter = "e",
    call = ("vm:on(%q, %s"):format(kind.event, syntax.literal(filter)),
  }))
end

---@param repl moonjar.Repl
---@param id string
---@return moonjar.Point
local function point_called(repl, id)
  return points.find(repl, id) or repl:refuse("there is no breakpoint %s; breakpoints lists them", id)
end

---@param done string
---@param action fun(repl: moonjar.Repl, point: moonjar.Point)
---@return fun(repl: moonjar.Repl, text: string)
local function for_points(done, action)
  return function(repl, text)
    local chosen = {}
    for id in text:gmatch "[^%s,]+" do
      local point = point_called(repl, id)
      if not require "pl.tablex".find(chosen, point) then chosen[#chosen + 1] = point end
    end
    for _, point in ipairs(text == "" and repl.points or {}) do
      if type(point.id) == "number" then chosen[#chosen + 1] = point end
    end
    if #chosen == 0 then repl:refuse "there are no breakpoints" end
    for _, point in ipairs(chosen) do
      action(repl, point)
      repl:say("%s %s: %s", done, point.id, describe(point))
    end
  end
end

---@param repl moonjar.Repl
local function list(repl)
  local rows = {}
  for i, point in ipairs(repl.points) do
    local state = point.disabled and "disabled" or not point.hook:bound() and "pending" or nil
    rows[i] = { id = point.id, kind = point.kind:lower(), stops = point.hits, at = describe(point), state = state }
  end
  if #rows == 0 then return repl:say "There are none." end
  repl:say("%s", require "moonjar.tabulate".format(rows, { "id", "kind", "stops", "at", "state" }))
end

---@param repl moonjar.Repl
---@param text string
local function set_condition(repl, text)
  local id, condition = text:match "^(%S*)%s*(.*)$"
  local point = point_called(repl, id)
  if not point.parameter then repl:refuse("%s takes no condition", id) end
  condition = condition ~= "" and condition or nil
  check_condition(repl, condition)
  points.disable(repl, point)
  point.condition = condition
  points.install(repl, point)
  announce(repl, point)
end

---@type moonjar.ReplGroup
return {
  title = "Stopping",
  {
    name = "break", short = { "b" }, usage = "[PLACE] [if CONDITION]", run = breaker(false), complete = "place",
    summary = "Stop at a line, a method or a pc", example = "break Cache:12 if size > 100",
    details = "A place is Cache:12, Cache.java:12, Cache.put, Cache.new or Cache.put@8, with or without the package. "
      .. "In the selected frame's class, 12, put or @8 will do. The class need not be loaded yet.",
  },
  {
    name = "tbreak", short = { "tb" }, usage = "[PLACE] [if CONDITION]", run = breaker(true), complete = "place",
    summary = "The same, once", example = "tbreak Cache.put",
  },
  {
    name = "watch", usage = "FIELD [if CONDITION]", run = watcher "field_write", complete = "field",
    summary = "Stop before a field is written", example = "watch Cache.size if e.new > 100",
    details = "Cache.size is that field of every object, or a static. cache.size or $1.size is that of one object. "
      .. "The condition sees the event as e, with old, new and object.",
  },
  {
    name = "rwatch", usage = "FIELD [if CONDITION]", run = watcher "field_read", complete = "field",
    summary = "Stop before a field is read", example = "rwatch $1.next",
  },
  {
    name = "catch", usage = "EXCEPTION | EVENT [if CONDITION]", run = catch, complete = CATCH_WORDS,
    summary = "Stop at an exception, allocation, collection or class load", example = "catch alloc byte[] 1m",
    details = "An event is throw [CLASS], alloc [CLASS] [SIZE], native [SIZE], gc [minor|full], load [CLASS], "
      .. "unload [CLASS], thread or oom. A class may have * in it, and a size is the least that counts. "
      .. "The condition sees the event as e. Every session starts with catch shortage and catch uncaught.",
  },
  { name = "breakpoints", run = list, summary = "List all of these", example = "breakpoints" },
  {
    name = "condition", usage = "ID [CONDITION]", run = set_condition,
    summary = "Change or remove the condition of one", example = "condition 1 key == \"b\"",
  },
  {
    name = "delete", short = { "d" }, usage = "[ID...]", run = for_points("Deleted", points.delete),
    summary = "Remove some, or all that have numbers", example = "delete 2 uncaught",
    complete = { "shortage", "uncaught" },
  },
  {
    name = "disable", usage = "[ID...]", run = for_points("Disabled", points.disable),
    summary = "Turn them off for now", example = "disable 1",
  },
  {
    name = "enable", usage = "[ID...]", summary = "Turn them on again", example = "enable 1",
    run = for_points("Enabled", function(repl, point) if point.disabled then points.install(repl, point) end end),
  },
}
