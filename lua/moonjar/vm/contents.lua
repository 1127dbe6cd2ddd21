-- What the JDK's collections and maps hold, read from their fields so that no Java runs.
local caller = require "moonjar.caller"
local core = require "moonjar.core"

local M = {}

local MOST_DEPTH = 10000 -- well within Lua's stack

---Calls `add` with each element, or with each key and its value. `walk` does the same for another container.
---@alias moonjar.Reader fun(object: moonjar.Handle, add: fun(first: any, second: any), walk: function)

---@param field string the array
---@param size? string the field that counts what is in use
---@return moonjar.Reader
local function array_in(field, size)
  return function(object, add)
    local array = object[field]
    for i = 0, math.min(size and object[size] or #array, #array) - 1 do add(array[i]) end
  end
end

---@param field string
---@return moonjar.Reader
local function wrapper_of(field)
  return function(object, add, walk) walk(object[field], add) end
end

---@param field string
---@return moonjar.Reader
local function keys_of(field)
  return function(object, add, walk) walk(object[field], function(key) add(key) end) end
end

---@param field string
---@return moonjar.Reader
local function values_of(field)
  return function(object, add, walk) walk(object[field], function(_, value) add(value) end) end
end

---A node that has left its list may point to itself.
---@param node moonjar.Handle?
---@param link string
---@return fun(): moonjar.Handle?
local function chain(node, link)
  local seen = {}
  return function()
    local current = node
    if not current or seen[current] then return nil end
    node, seen[current] = current[link], true
    return current
  end
end

---@param head string
---@param has_nulls? boolean otherwise a node with no item is a dummy
---@return moonjar.Reader
local function linked_from(head, has_nulls)
  return function(object, add)
    for node in chain(object[head], "next") do
      local item = node.item
      if item ~= nil or has_nulls then add(item) end
    end
  end
end

---@param array moonjar.Handle?
---@param visit fun(node: moonjar.Handle)
local function each_bucket_node(array, visit)
  for i = 0, array and #array - 1 or -1 do
    for node in chain(array and array[i], "next") do visit(node) end
  end
end

---@type moonjar.Reader
local function hash_table(object, add)
  each_bucket_node(object.table, function(node) add(node.key, node.value) end)
end

---While it grows, each entry is in the old table or the new one. A negative hash marks a node that is no entry.
---@type moonjar.Reader
local function concurrent_hash_map(object, add)
  local TREE_BIN = -2
  local function visit(node)
    if node.hash >= 0 then return add(node.key, node.val) end
    for each in chain(node.hash == TREE_BIN and node.first or nil, "next") do add(each.key, each.val) end
  end
  each_bucket_node(object.table, visit)
  each_bucket_node(object.nextTable, visit)
end

---@type moonjar.Reader
local function tree_map(object, add)
  local function visit(node)
    if not node then return end
    visit(node.left)
    add(node.key, node.value)
    visit(node.right)
  end
  visit(object.root)
end

---@type moonjar.Reader
local function open_table(object, add)
  local array = object.table
  for i = 0, #array - 2, 2 do
    if array[i] ~= nil then add(array[i], array[i + 1]) end
  end
end

---@param object moonjar.Handle any of the VM's
---@param class string
---@param name string
---@return any
local function static_field(object, class, name)
  local vm = core.vm_of(object)
  return vm:open_machine():get(vm:class(class), name, true)
end

---@type moonjar.Reader
local function one_or_two(object, add)
  add(object.e0)
  if object.e1 ~= static_field(object, "java.util.ImmutableCollections", "EMPTY") then add(object.e1) end
end

---@param array moonjar.Handle
---@param first integer
---@param count integer
---@param add function
local function add_ring(array, first, count, add)
  for i = first, first + count - 1 do add(array[i % #array]) end
end

---@type moonjar.Reader
local function sublist(object, add, walk)
  local index, first, size = 0, object.offset, object.size
  walk(object.root, function(element)
    if index >= first and index < first + size then add(element) end
    index = index + 1
  end)
end

local function nothing() end

-- By class, without "java.util.". A subclass is read as its superclass is.
---@type table<string, moonjar.Reader>
local COLLECTIONS = {
  ArrayList = array_in("elementData", "size"),
  Vector = array_in("elementData", "elementCount"),
  PriorityQueue = array_in("queue", "size"),
  LinkedList = linked_from("first", true),
  HashSet = keys_of "map",
  TreeSet = keys_of "m",
  ArrayDeque = function(deque, add)
    add_ring(deque.elements, deque.head, (deque.tail - deque.head) % #deque.elements, add)
  end,
  ["Arrays$ArrayList"] = array_in "a",
  ["ArrayList$SubList"] = sublist,
  ["AbstractList$SubList"] = sublist,
  ["HashMap$KeySet"] = keys_of "this$0",
  ["HashMap$Values"] = values_of "this$0",
  ["LinkedHashMap$LinkedKeySet"] = keys_of "this$0",
  ["LinkedHashMap$LinkedValues"] = values_of "this$0",
  ["TreeMap$KeySet"] = keys_of "m",
  ["TreeMap$Values"] = values_of "this$0",
  ["Collections$UnmodifiableCollection"] = wrapper_of "c",
  ["Collections$SynchronizedCollection"] = wrapper_of "c",
  ["Collections$CheckedCollection"] = wrapper_of "c",
  ["Collections$SetFromMap"] = keys_of "m",
  ["Collections$SingletonList"] = function(list, add) add(list.element) end,
  ["Collections$SingletonSet"] = function(set, add) add(set.element) end,
  ["Collections$CopiesList"] = function(list, add) for _ = 1, list.n do add(list.element) end end,
  ["Collections$EmptyList"] = nothing,
  ["Collections$EmptySet"] = nothing,
  ["ImmutableCollections$List12"] = one_or_two,
  ["ImmutableCollections$Set12"] = one_or_two,
  ["ImmutableCollections$ListN"] = array_in "elements",
  ["ImmutableCollections$SubList"] = sublist,
  ["ImmutableCollections$SetN"] = function(set, add)
    array_in "elements" (set, function(element) if element ~= nil then add(element) end end, nothing)
  end,
  ["concurrent.CopyOnWriteArrayList"] = array_in "array",
  ["concurrent.CopyOnWriteArraySet"] = wrapper_of "al",
  ["concurrent.ConcurrentLinkedQueue"] = linked_from "head",
  ["concurrent.LinkedBlockingQueue"] = linked_from "head",
  ["concurrent.LinkedBlockingDeque"] = linked_from "first",
  ["concurrent.PriorityBlockingQueue"] = array_in("queue", "size"),
  ["concurrent.ScheduledThreadPoolExecutor$DelayedWorkQueue"] = array_in("queue", "size"),
  ["concurrent.ArrayBlockingQueue"] = function(queue, add) add_ring(queue.items, queue.takeIndex, queue.count, add) end,
  ["concurrent.ConcurrentHashMap$KeySetView"] = keys_of "map",
  ["concurrent.ConcurrentHashMap$ValuesView"] = values_of "map",
  ["concurrent.ConcurrentSkipListSet"] = keys_of "m",
}

---@type table<string, moonjar.Reader>
local MAPS = {
  HashMap = hash_table,
  Hashtable = hash_table,
  Properties = wrapper_of "map",
  TreeMap = tree_map,
  IdentityHashMap = open_table,
  LinkedHashMap = function(map, add) for node in chain(map.head, "after") do add(node.key, node.value) end end,
  WeakHashMap = function(map, add)
    each_bucket_node(map.table, function(node) if node.referent ~= nil then add(node.referent, node.value) end end)
  end,
  EnumMap = function(map, add)
    local null = static_field(map.vals, "java.util.EnumMap", "NULL")
    for i = 0, #map.vals - 1 do
      if map.vals[i] ~= nil then add(map.keyUniverse[i], map.vals[i] ~= null and map.vals[i] or nil) end
    end
  end,
  ["Collections$UnmodifiableMap"] = wrapper_of "m",
  ["Collections$SynchronizedMap"] = wrapper_of "m",
  ["Collections$CheckedMap"] = wrapper_of "m",
  ["Collections$SingletonMap"] = function(map, add) add(map.k, map.v) end,
  ["Collections$EmptyMap"] = nothing,
  ["ImmutableCollections$Map1"] = function(map, add) add(map.k0, map.v0) end,
  ["ImmutableCollections$MapN"] = open_table,
  ["concurrent.ConcurrentHashMap"] = concurrent_hash_map,
  ["concurrent.ConcurrentSkipListMap"] = function(map, add)
    for node in chain(map.head and map.head.node, "next") do
      if node.val ~= nil then add(node.key, node.val) end
    end
  end,
}

---@type moonjar.Reader
local function elements(array, add)
  for i = 0, #array - 1 do add(array[i]) end
end

---@param vm moonjar.Vm
---@param object moonjar.Handle
---@return "array"|"collection"|"map"|nil kind nil unless its contents can be read
---@return moonjar.Reader?
---@return moonjar.Handle? class whose fields the reader expects
function M.kind(vm, object)
  local class = vm:class_of(object) ---@type moonjar.Handle?
  while class do
    local facts = vm:facts(class)
    if facts.component then return "array", elements, class end
    local name = facts.jdk and facts.name:match "^java%.util%.(.*)"
    if COLLECTIONS[name] then return "collection", COLLECTIONS[name], class end
    if MAPS[name] then return "map", MAPS[name], class end
    class = facts.super
  end
end

---An object as one of its classes sees it, since a subclass may have its own `size` or `head`.
---@param vm moonjar.Vm
---@param object moonjar.Handle
---@param class moonjar.Handle
---@return any
local function seen_from(vm, object, class)
  if class == vm:class_of(object) then return object end
  local machine = vm:open_machine()
  return setmetatable({}, { __index = function(_, name) return machine:get_declared(object, class, name) end })
end

---Calls `add` with each element of an array or a collection, or with each key and value of a map.
---@param vm moonjar.Vm
---@param object moonjar.Handle
---@param add fun(first: any, second: any)
function M.walk(vm, object, add)
  local _, reader, class = M.kind(vm, object)
  if not reader then
    caller.raise('only Java can tell what %s holds: copy what vm:call gives, as for "toArray"', tostring(object))
  else
    reader(seen_from(vm, object, assert(class)), add, function(other, add_other) M.walk(vm, other, add_other) end)
  end
end

---@param vm moonjar.Vm
---@param object moonjar.Handle
---@return boolean
local function is_container(vm, object)
  local machine = vm:open_machine()
  for _, name in ipairs { "java.util.Collection", "java.util.Map" } do
    local interface = machine:known_class(name)
    if interface and machine:fits(machine:class_of(object), interface) then return true end
  end
  return false
end

---@param vm moonjar.Vm
---@param value any
---@param copies? table<moonjar.Handle, table> so that what is shared stays shared, and a cycle ends
---@param depth? integer
---@return any
function M.copy(vm, value, copies, depth)
  if not core.is_handle(value) then return value end
  local unboxed = vm:open_machine():unbox(value)
  if unboxed ~= nil then return unboxed end
  local kind = M.kind(vm, value)
  if not kind and (copies or not is_container(vm, value)) then return value end
  copies, depth = copies or {}, (depth or 0) + 1
  if copies[value] then return copies[value] end
  -- Finding the script's line from this deep would take seconds.
  if depth > MOST_DEPTH then error(("vm:value: collections are nested more than %d deep"):format(MOST_DEPTH), 0) end

  local copy, count, has_null = {}, 0, false
  copies[value] = copy
  M.walk(vm, value, function(first, second)
    if kind ~= "map" then
      count, has_null = count + 1, has_null or first == nil
      copy[count] = M.copy(vm, first, copies, depth)
    elseif first == nil then
      caller.raise("%s has a null key, which a Lua table cannot", tostring(value))
    else
      copy[M.copy(vm, first, copies, depth)] = M.copy(vm, second, copies, depth)
    end
  end)
  if has_null then copy.n = count end
  return copy
end

return M
