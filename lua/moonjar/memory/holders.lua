-- Finding what is to blame for memory: where it gathers in a census's tree, and what else holds the same objects.
--
-- Memory gathers where a few objects lead to many. Those many are the crowd, and the field that leads to their
-- collection is the holder. A second holder is found by taking the census again as if the first were not there.
local paths = require "moonjar.memory.path"
local shares = require "moonjar.memory.shares"

local M = {}

local LEAST_CROWD = 4 -- times the objects of the group above
local SURE_CROWD = 100 -- one that large is to blame even if each of its members has a larger one

---@class moonjar.Suspect
---@field holder moonjar.Group
---@field crowd moonjar.Group
---@field leaf moonjar.Group the deepest group that has much of the memory

---@param chain moonjar.Link[] with a `count` each, root first
---@return integer crowd, integer holder positions
local function find_crowd(chain)
  local crowd, most = #chain, LEAST_CROWD - 1
  for i, link in ipairs(chain) do
    local ratio = math.min(link.count / math.max(i > 1 and chain[i - 1].count or 1, 1), SURE_CROWD)
    if ratio > most then crowd, most = i, ratio end
  end
  local holder = paths.container(chain, crowd)
  local link = chain[holder]
  if holder == 1 or link.kind ~= "field" or not link.class:find "^%[" then return crowd, holder end
  -- An array that each of many objects has is only a part of them.
  local is_part = link.origin ~= "jdk" and link.count > LEAST_CROWD
  if is_part then return find_crowd(table.move(chain, 1, holder - 1, 1, {})) end
  -- A StringBuilder or an AtomicReferenceArray says more than the array in it.
  return crowd, link.origin == "jdk" and paths.container(chain, holder - 1) or holder
end

---@param group moonjar.Group
---@param by_id table<integer, moonjar.Group>
---@return moonjar.Group[] chain from a root down to `group`
local function chain_to(group, by_id)
  local chain = {}
  while group do
    table.insert(chain, 1, group)
    group = by_id[group.parent]
  end
  return chain
end

---Ends a chain before its soft or finalizing part, unless most of its holder's memory is held in that way.
---@param chain moonjar.Group[]
---@param groups moonjar.Group[]
---@param by_id table<integer, moonjar.Group>
local function trim_weak_end(chain, groups, by_id)
  local position, hold, bytes = select(2, find_crowd(chain)), chain[#chain].hold, 0
  local holder = chain[position]
  if hold == holder.hold then return end
  for _, group in ipairs(groups) do
    local parent = by_id[group.parent]
    if group.hold == hold and parent and parent.hold ~= hold and chain_to(parent, by_id)[position] == holder then
      bytes = bytes + group.total_bytes
    end
  end
  while bytes * 2 < holder.total_bytes and chain[#chain].hold ~= holder.hold do chain[#chain] = nil end
end

---Of two suspects of which one lies inside the other, keeps the inner only if it has most of the memory.
---@param suspects moonjar.Suspect[]
---@param by_id table<integer, moonjar.Group>
---@return moonjar.Suspect[]
local function drop_nested(suspects, by_id)
  local dropped, by_holder, kept = {}, {}, {}
  for _, suspect in ipairs(suspects) do by_holder[suspect.holder] = suspect end
  for _, inner in ipairs(suspects) do
    for _, above in ipairs(chain_to(by_id[inner.holder.parent], by_id)) do
      local outer = by_holder[above]
      if outer then dropped[inner.holder.total_bytes * 2 > above.total_bytes and outer or inner] = true end
    end
  end
  for _, suspect in ipairs(suspects) do
    if not dropped[suspect] then kept[#kept + 1] = suspect end
  end
  return kept
end

---@param groups moonjar.Group[] those that have much, parents first
---@return moonjar.Suspect[] suspects biggest first
function M.suspects(groups)
  local by_id, has_children, leaves = {}, {}, {}
  for _, group in ipairs(groups) do by_id[group.id], has_children[group.parent] = group, true end
  for _, group in ipairs(groups) do
    if not has_children[group.id] then leaves[#leaves + 1] = { group = group, bytes = group.total_bytes } end
  end
  local suspects, seen = {}, {}
  for _, leaf in ipairs(shares.sort(leaves)) do
    local chain = chain_to(leaf.group, by_id)
    trim_weak_end(chain, groups, by_id)
    local crowd, holder = find_crowd(chain)
    if not seen[chain[holder]] then
      seen[chain[holder]] = true
      suspects[#suspects + 1] = {
        holder = chain[holder], crowd = chain[crowd], leaf = chain[#chain], bytes = chain[holder].total_bytes,
      }
    end
  end
  return shares.sort(drop_nested(suspects, by_id))
end

---The path that shows a suspect.
---@param census moonjar.Census
---@param suspect moonjar.Suspect
---@return moonjar.Path
function M.path_of(census, suspect)
  local path = paths.to(census, suspect.leaf.example)
  for i = #path, 1, -1 do
    if path[i].group == suspect.holder.id then path.holder = i end
  end
  return path
end

---The step to blame for one object: the last real field before it, or the collection that has it. An object's
---class and that class's loader are no holders, since nobody can let go of them.
---@param path moonjar.Path
---@return integer position
local function nearest_holder(path)
  for i = 2, #path do
    local step = path[i]
    if step.kind == "class" or step.kind == "loaded" or step.name == "classLoader" and path[i - 1].mirrored then
      for j = i - 2, 1, -1 do
        if path[j].collection and not path[j].class:find "^%[" then return paths.container(path, j + 1, true) end
      end
      return i - 1
    end
  end
  return paths.container(path, #path, true)
end

---@param path moonjar.Path to one of `count` objects that are held alike
---@param count integer
---@return integer position
local function common_holder(path, count)
  for i, step in ipairs(path) do
    if count > 1 and step.count > 1 and step.count * 4 >= count then
      -- Live threads are no holder either, but what they keep is.
      return step.kind == "thread" and math.min(2, #path) or paths.container(path, i, true)
    end
  end
  return nearest_holder(path)
end

---@param census moonjar.Census
---@param targets { ref: integer, count: integer, bytes: integer }[]
---@return moonjar.Path? path by which most of them are held
local function commonest_path(census, targets)
  local top = shares.merge(targets, function(target) return census:group_of(target.ref) end)[1]
  if not top then return nil end
  local path = paths.to(census, top.members[1].ref)
  path.holder, path.count = common_holder(path, top.count), top.count
  return path
end

---Adds a path's holder to what later censuses leave out.
---@param limits moonjar.CensusLimits
---@param path moonjar.Path
---@param seals boolean whether to pass over other ways into the same collection
local function exclude(limits, path, seals)
  local holder = path[paths.container(path, path.holder, true)]
  local is_sealed = seals and holder.collection and holder ~= path[#path]
  table.insert(assert(is_sealed and limits.sealed or limits.cut), holder.key)
end

---@param path moonjar.Path
---@return boolean whether it starts in the frame of a method that is not the user's, and will soon be gone
local function is_passing(path)
  return path[1].kind == "local" and path[1].origin ~= "own"
end

---The distinct holders of a set of objects, those that hold most first.
---@param machine moonjar.Machine
---@param census moonjar.Census
---@param targets { ref: integer, count: integer, bytes: integer }[]
---@param most integer
---@return moonjar.Path[]
function M.of_many(machine, census, targets, most)
  local found = { commonest_path(census, targets) }
  local limits = { cut = {}, sealed = {}, without_stacks = true }
  while #found > 0 and #found < most do
    exclude(limits, found[#found], true)
    local without <close> = machine:census(limits)
    local path = commonest_path(without, targets)
    if not path or path[#path].hold ~= "live" then break end
    found[#found + 1] = path
  end
  return found
end

---The path by which a suspect's memory is held when some holders are left out, if most of it still is.
---@param machine moonjar.Machine
---@param limits moonjar.CensusLimits
---@param suspect moonjar.Suspect
---@return moonjar.Path?
local function path_without(machine, limits, suspect)
  local census <close> = machine:census(limits)
  if not census:group_of(suspect.leaf.example) then return nil end
  local path = paths.to(census, suspect.leaf.example)
  path.holder = common_holder(path, suspect.crowd.count)
  local holds_most = census:group(path[path.holder].group).total_bytes * 2 > suspect.holder.total_bytes
  return holds_most and path[#path].hold == "live" and not is_passing(path) and path or nil
end

---The holders of a suspect's memory: all those that must let go before it is freed.
---@param machine moonjar.Machine
---@param census moonjar.Census
---@param suspect moonjar.Suspect
---@param most integer
---@return moonjar.Path[]
function M.of_suspect(machine, census, suspect, most)
  local path, limits = M.path_of(census, suspect), { cut = {}, sealed = {} }
  if most == 1 or suspect.leaf.hold ~= "live" or suspect.holder.kind == "thread" then return { path } end
  -- A local that only points at a collection says less than the field that keeps it.
  local lasting = suspect.holder.kind == "local" and path_without(machine, { without_stacks = true }, suspect)
  local found = { lasting or path }
  exclude(limits, path, true)
  while #found < most do
    exclude(limits, found[#found], true)
    local other = path_without(machine, limits, suspect)
    if not other then break end
    found[#found + 1] = other
  end
  return found
end

---@param machine moonjar.Machine
---@param limits moonjar.CensusLimits
---@param ref integer
---@return moonjar.Path? path with a handle in each step
local function path_with_handles(machine, limits, ref)
  local census <close> = machine:census(limits)
  if not census:group_of(ref) then return nil end
  local path = paths.to(census, ref)
  path.holder = nearest_holder(path)
  for _, step in ipairs(path) do step.object, step.ref = census:handle(step.ref), nil end
  return path
end

---Every distinct holder of one object, and then any other root of the user's that leads to one of them.
---@param machine moonjar.Machine
---@param ref integer
---@param most integer
---@return moonjar.Path[] paths
---@return boolean more whether there are others
function M.of_one(machine, ref, most)
  local found, holders, roots = {}, { cut = {} }, { cut = {} }
  local function add(path)
    found[#found + 1] = path
    table.insert(roots.cut, path[1].key)
  end
  while #found <= most do
    local path = path_with_handles(machine, holders, ref)
    if not path then break end
    add(path)
    exclude(holders, path, false)
  end
  while #found <= most do
    local path = path_with_handles(machine, roots, ref)
    if not path or path[1].origin ~= "own" and path[1].kind ~= "script" then break end
    add(path)
  end
  return table.move(found, 1, most, 1, {}), #found > most
end

return M
