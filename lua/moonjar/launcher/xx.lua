-- -XX options. Each is one of the VM's own, one that stands for something else, one that we cannot honour and
-- say so, or one that only tunes HotSpot.
local core = require "moonjar.core"
local refusal = require "moonjar.launcher.refusal"

local M = {}

local SHIFTS = { [""] = 0, k = 10, m = 20, g = 30, t = 40 }

---A number as HotSpot reads it: decimal or hexadecimal, then k, m, g or t.
---@param text string
---@return integer? number nil if it is not one, or does not fit
function M.number(text)
  local digits, unit = text:lower():match "^(%d+)([kmgt]?)$"
  if not digits then digits, unit = text:lower():match "^(0x%x+)([kmgt]?)$" end
  -- Read as a float first, because Lua lets a long hexadecimal integer wrap around.
  if not digits or tonumber(digits .. ".0") >= 2.0 ^ (63 - SHIFTS[unit]) then return nil end
  return tonumber(digits) << SHIFTS[unit]
end

local FRACTION = { least = 1, most = 0x7fffffff }

---The bounds of options that the VM has only in another form. It knows those of its own.
local RANGES = {
  ThreadStackSize = { least = 0, most = 1 << 20 },
  InitialRAMFraction = FRACTION, MinRAMFraction = FRACTION, MaxRAMFraction = FRACTION,
}

---@alias moonjar.XxHandler fun(launch: moonjar.Launch, value: any, word: string)

---@param option string
---@return moonjar.XxHandler
local function fraction_of(option)
  return function(launch, value) launch.options[option] = 100 * core.percent // value end
end

---@param ... string
---@return moonjar.XxHandler
local function logs(...)
  local names = { ... }
  return function(launch, on)
    for _, name in ipairs(names) do launch.log[name] = on end
  end
end

---@type moonjar.XxHandler
local function collector(launch, on, word)
  launch.collectors[word:match "Use(%w+)GC"] = on and word or nil
end

---Parallel starts from this ratio, and keeps to it, only if it is given.
---@type moonjar.XxHandler
local function survivor_ratio(launch, ratio)
  launch.options.InitialSurvivorRatio, launch.options.MinSurvivorRatio = ratio + 2, ratio + 2
end

---Options that the VM has in another form, instead of or beside their own.
---@type table<string, { [1]: string, [2]: moonjar.XxHandler }>
local TRANSLATED = {
  ThreadStackSize = { "number", function(launch, kilobytes) launch:set_stack(kilobytes << 10) end },
  StackSize = { "size", function(launch, bytes) launch:set_stack(bytes) end },
  InitialRAMFraction = { "number", fraction_of "InitialRAMPercentage" },
  MinRAMFraction = { "number", fraction_of "MinRAMPercentage" },
  MaxRAMFraction = { "number", fraction_of "MaxRAMPercentage" },
  AlwaysTenure = { "boolean", function(launch, on) if on then launch.options.MaxTenuringThreshold = 0 end end },
  NeverTenure = { "boolean", function(launch, on) if on then launch.options.MaxTenuringThreshold = 16 end end },
  AutoBoxCacheMax = { "number", function(launch, high)
    launch:set_property("java.lang.Integer.IntegerCache.high", tostring(high))
  end },
  SurvivorRatio = { "number", survivor_ratio },
  HeapDumpPath = { "text", function(launch, path) launch.heap_dump_path = path end },
  PrintGC = { "boolean", logs "gc" },
  PrintGCDetails = { "boolean", logs("gc", "gc_heap", "gc_details") },
  PrintTenuringDistribution = { "boolean", logs "gc_ages" },
  TraceClassLoading = { "boolean", logs "class_load" },
  TraceClassUnloading = { "boolean", logs "class_unload" },
  IgnoreUnrecognizedVMOptions = { "boolean", function(launch, on) launch.lenient = on end },
  UseSerialGC = { "boolean", collector }, UseParallelGC = { "boolean", collector }, UseG1GC = { "boolean", collector },
  UseZGC = { "boolean", collector }, UseShenandoahGC = { "boolean", collector },
  UseEpsilonGC = { "boolean", collector },
}

local NO_DUMPS = "a script can call vm:dump at gc_start or gc_end"
local LAYOUT = "objects always have HotSpot's default layout"
local NO_REPORT = "moonjar does not print that"

---Options that change what a program or its user sees, and that we do not have. The run goes on, with a notice.
---A boolean is listed with the sign that departs from the default.
local IGNORED = {
  ["+HeapDumpBeforeFullGC"] = NO_DUMPS, ["+HeapDumpAfterFullGC"] = NO_DUMPS,
  ["-UseCompressedOops"] = LAYOUT, ["-UseCompressedClassPointers"] = LAYOUT, ["-CompactStrings"] = LAYOUT,
  ["-UseEmptySlotsInSupers"] = LAYOUT, ["-RestrictContended"] = LAYOUT, ObjectAlignmentInBytes = LAYOUT,
  ["+CrashOnOutOfMemoryError"] = "use -XX:+ExitOnOutOfMemoryError",
  OnOutOfMemoryError = "moonjar runs no commands",
  ["+UseStringDeduplication"] = "strings never share their bytes",
  ["-ClassUnloading"] = "classes are always unloaded",
  ["-StackTraceInThrowable"] = "throwables always have their traces",
  ["+ExplicitGCInvokesConcurrent"] = "System.gc() is always a full collection",
  ["+AggressiveHeap"] = "give the sizes with -Xms, -Xmx and -Xmn",
  OldSize = "give the sizes with -Xms and -Xmn", MinHeapSize = "give the size with -Xms",
  NativeMemoryTracking = "a script reads native memory with vm:memory()",
  ["+PrintFlagsRanges"] = NO_REPORT,
  ["+PrintCommandLineFlags"] = NO_REPORT, ["+PrintVMOptions"] = NO_REPORT, ["+PrintClassHistogram"] = NO_REPORT,
}

---Options without which the run would miss its purpose.
local REFUSED = {
  StartFlightRecording = "moonjar has no flight recorder",
  ["+ManagementServer"] = "moonjar runs no agents",
  ArchiveClassesAtExit = "moonjar has no class archives",
  Flags = "put the options in an @argfile", VMOptionsFile = "put the options in an @argfile",
}

---@param name string
---@return string? kind "size", "number", "percent", "boolean", "text", or "valued" for a value that we never read
local function kind_of(name)
  if TRANSLATED[name] then return TRANSLATED[name][1] end
  if core.options[name] then return core.options[name].kind end
  for kind, names in pairs(require "moonjar.launcher.hotspot_names") do
    if names:find(" " .. name .. " ", 1, true) or names:find(" " .. name .. "\n", 1, true) then return kind end
  end
  return REFUSED[name] and "valued"
end

---@param name string
---@param text string the option without -XX: and its sign
local function refuse_unknown(name, text)
  local names = {}
  for _, option in ipairs(core.options) do names[#names + 1] = option.name end
  local hotspot = require "moonjar.launcher.hotspot_names"
  for other in (hotspot.boolean .. hotspot.valued):gmatch "%S+" do names[#names + 1] = other end
  -- Long names share whole words, so only a slip of the keys counts as close.
  local nearest = require "moonjar.spelling".nearest(name, names, 2)
  local form = nearest and (kind_of(nearest) == "boolean" and "(+/-)%s" or "%s=<value>"):format(nearest)
  refusal.option("Unrecognized VM option '%s'%s", text, form and ("\nDid you mean '%s'?"):format(form) or "")
end

---@param name string
---@param value string
---@param text string
---@return integer
local function read_number(name, value, text)
  if name == "ActiveProcessorCount" and value == "-1" then return 0 end
  local is_percent = kind_of(name) == "percent"
  local number = is_percent and tonumber(value:match "^%d+%.%d*$" or "") or M.number(value)
  if not number then refusal.option("Improperly specified VM option '%s'", text) end
  local range, unit = core.options[name] or RANGES[name], is_percent and core.percent or 1
  if range and (number < range.least // unit or number > range.most // unit) then
    refusal.option("%s=%s is outside the allowed range [ %d ... %d ]\nImproperly specified VM option '%s'",
      name, number, range.least // unit, range.most // unit, text)
  end
  return is_percent and math.floor(number * core.percent + 0.5) or number --[[@as integer]]
end

---@param launch moonjar.Launch
---@param word string
function M.apply(launch, word)
  local sign, text = word:match "^%-XX:([+-]?)(.*)"
  local name, separator, rest = text:match "^([%w_]*)([=:]?)(.*)"
  if REFUSED[sign .. name] then refusal.unsupported(word, REFUSED[sign .. name]) end
  local kind = name ~= "" and (separator ~= "" or rest == "") and kind_of(name)
  if not kind then return launch.lenient or refuse_unknown(name, text) end
  if kind == "boolean" and sign == "" then refusal.option("Missing +/- setting for VM option '%s'", text) end
  if kind ~= "boolean" and sign ~= "" then refusal.option("Unexpected +/- setting in VM option '%s'", text) end
  if (kind == "boolean") ~= (separator == "") then refusal.option("Improperly specified VM option '%s'", text) end

  local value = kind == "text" and rest or sign == "+" ---@type boolean|integer|string
  if kind == "size" or kind == "number" or kind == "percent" then value = read_number(name, rest, text) end
  if core.options[name] and kind ~= "text" then
    launch.options[name] = (value == true and 1 or value or 0) --[[@as integer]]
  end
  if TRANSLATED[name] then
    TRANSLATED[name][2](launch, value, word)
  elseif IGNORED[sign .. name] then
    launch:ignore(word, IGNORED[sign .. name])
  end
end

return M
