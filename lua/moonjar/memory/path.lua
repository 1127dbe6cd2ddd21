-- A path from a root to an object, in full or with the insides of collections folded away.
local words = require "moonjar.words"

local M = {}

---A reference, and the object that it leads to.
---@class moonjar.Step: moonjar.Link
---@field index? integer of an element
---@field line? integer of a local's frame
---@field thread? string whose root it is
---@field mirrored? string the class, if the object is a java.lang.Class
---@field repeats? integer further steps along a chain that it stands for
---@field count integer objects that are reached in the same way
---@field hold moonjar.Hold
---@field object? any its handle, in a path from `vm:why`
---@field ref? integer

---@class moonjar.Path
---@field [integer] moonjar.Step root first
---@field holder integer the position of the step that is most to blame
---@field count? integer how many of the objects in question it stands for

local Path = { __name = "moonjar.Path" }

-- The fields by which the JDK's collections lead to what was put in them.
local CONTENTS = { key = "key", value = "value", val = "value", item = "" }

---@param census moonjar.Census
---@param ref integer a live object
---@return moonjar.Path
function M.to(census, ref)
  local path = census:path(ref) --[[@as moonjar.Path]]
  for _, step in ipairs(path) do
    local group = census:group(step.group)
    step.count, step.hold = group.count, group.hold
  end
  path.holder = #path
  return setmetatable(path, Path)
end

---The position of the step into the outermost collection around the object at `position`, or else `position`.
---@param links moonjar.Link[]
---@param position integer
---@param with_libraries? boolean whether a library's collections count, or only the JDK's
---@return integer
function M.container(links, position, with_libraries)
  local function counts(link) return link.collection == "jdk" or with_libraries and link.collection end
  while position > 1 and counts(links[position - 1]) do position = position - 1 end
  return position
end

---@param link moonjar.Step|moonjar.Link
---@param name_of fun(class: string): string
---@return string
local function describe(link, name_of)
  local kind = link.kind
  if kind == "static" then return ("static %s.%s"):format(name_of(link.holder), link.name) end
  if kind == "field" then return ("%s.%s"):format(words.simple(link.holder), link.name) end
  if kind == "element" then return ("[%s]"):format(link.index or "...") end
  if kind == "class" then return "its class" end
  if kind == "loaded" then return "its classes and their constants" end
  if kind == "script" then return "the script's hold at " .. link.name end
  if kind == "thread" then return link.count > 1 and "live threads" or "a live thread" end
  if kind == "vm" then return link.name --[[@as string]] end
  local method = ("%s.%s"):format(name_of(link.holder), link.method)
  if kind == "running" then return "the running method " .. method end
  return ("%s in %s"):format(link.name and "local " .. link.name or "a local " .. words.simple(link.class), method)
end

---A reference in a few words, such as "static Cache.entries".
---@param link moonjar.Step|moonjar.Link
---@return string
function M.name(link)
  return describe(link, words.simple)
end

---The reference most to blame and, if that is not the user's own, the nearest one above it that is.
---@param path moonjar.Path
---@return string
function M.blame(path)
  local holder = path[path.holder]
  if holder.origin == "own" then return M.name(holder) end
  -- A library's field is often only a wrapper's or a collection's, and those before it say what that is for.
  local first, outermost, fields = path.holder, M.container(path, path.holder, true), ""
  while first >= outermost and path[first].kind == "field" and path[first].origin == "library"
    and path[first - 1].origin == "library" and path[first - 1].name do
    first, fields = first - 1, "." .. path[first].name .. fields
  end
  local name = M.name(path[first]) .. fields
  for i = path.holder - 1, 1, -1 do
    if path[i].origin == "own" then return ("%s, under %s"):format(name, M.name(path[i])) end
  end
  return path.holder > 1 and path[1].kind ~= "vm" and ("%s, under %s"):format(name, M.name(path[1])) or name
end

---@param step moonjar.Step
---@param label string
---@param name_of fun(class: string): string
---@return string
local function line_of(step, label, name_of)
  if step.line then label = ("%s:%d"):format(label, step.line) end
  if step.thread then label = ('%s (%s"%s")'):format(label, step.kind == "thread" and "" or "thread ", step.thread) end
  if step.repeats then label = ("%s (after %s more like it)"):format(label, words.number(step.repeats)) end
  return ("%s -> %s"):format(label, step.mirrored and "class " .. words.class(step.mirrored) or name_of(step.class))
end

---@param path moonjar.Path
---@param position integer
---@return string mark if the path stops being a strong one at this step
local function weakening(path, position)
  local hold = path[position].hold
  if position == 1 or hold == path[position - 1].hold then return "" end
  return hold == "soft" and "  (softly)" or "  (until it is finalized)"
end

---One line for each step, except that the way through a collection is one step.
---@param path moonjar.Path
---@return string[] lines
---@return integer holder the position of the line that is most to blame
function M.fold(path)
  local lines, holder = {}, 1
  for i, step in ipairs(path) do
    -- The insides of a library's collection are shown if the blame lies among them.
    local around = i > 1 and step.kind ~= "class" and path[i - 1].collection
    local is_inside = around == "jdk" or around and i > path.holder
    local is_part = (step.collection == "jdk" or step.collection and i > path.holder)
      and (step.class:find "[$[]" or not (CONTENTS[step.name] or step.index))
    local is_repeat = i > 1 and step.group == path[i - 1].group and not (is_inside and i == #path)
    if not (is_inside and is_part and i < #path or is_repeat) then
      local label = describe(step, i == 1 and words.class or words.simple)
      if is_inside then label = ("[%s...]"):format(CONTENTS[step.name] or ""):gsub("(%a)%.%.%.", "%1") end
      local line = line_of(setmetatable({ repeats = false }, { __index = step }), label, words.simple)
      if step.count > 1 then line = ("%s  x %s"):format(line, words.number(step.count)) end
      lines[#lines + 1] = line .. weakening(path, i)
      if i <= path.holder then holder = #lines end
    end
  end
  return lines, holder
end

---@param path moonjar.Path
---@return string
function Path.__tostring(path)
  local lines = {}
  for i, step in ipairs(path) do
    lines[i] = (i > 1 and "  " or "") .. line_of(step, describe(step, words.class), words.class) .. weakening(path, i)
  end
  return words.join(lines)
end

return M
