-- Reads the arguments of `java`: options, then a class, -jar F, -m M/C or F.java, then the program's arguments.
-- moonjar.launcher.plan turns the outcome into what a VM is opened with.
local core = require "moonjar.core"
local Launch = require "moonjar.launcher.launch"
local refusal = require "moonjar.launcher.refusal"
local vm_options = require "moonjar.launcher.vm_options"

local M = {}

---Words that are still to be read. An @argfile is opened only when it is reached, because after the main class
---the same word is just an argument.
---@class moonjar.Words
---@field pending { text: string, literal: boolean }[] the next one last
---@field folder? string where relative paths start
---@field literal? boolean whether --disable-@files was given
local Words = {}
Words.__index = Words

---@param texts string[]
---@param literal boolean
function Words:push(texts, literal)
  for i = #texts, 1, -1 do self.pending[#self.pending + 1] = { text = texts[i], literal = literal } end
end

---@param path string
---@return string
function Words:locate(path)
  return self.folder and not path:find "^/" and self.folder .. "/" .. path or path
end

---@return string?
function Words:next()
  local word = table.remove(self.pending)
  local file = word and not word.literal and not self.literal and word.text:match "^@(.+)"
  if not file then return word and word.text end
  if file:find "^@" then return file end
  self:push(require "moonjar.launcher.words".from_file(self:locate(file)), true)
  return self:next()
end

---@return string[]
function Words:rest()
  local texts = {}
  for i = #self.pending, 1, -1 do texts[#texts + 1] = self.pending[i].text end
  return texts
end

local MODULES = "modules to be specified"

---Options whose value is the next word or, for those with two dashes, follows an equals sign.
---Each has the name that the VM knows it by, unless it is the launcher's own, and what it needs.
local VALUED = {
  ["-cp"] = { "classpath", "class path specification" },
  ["-classpath"] = { "classpath", "class path specification" },
  ["--class-path"] = { "classpath", "class path specification" },
  ["--source"] = { "source", "source version" },
  ["-jar"] = { "jar", "jar file specification" },
  ["-m"] = { "module", "module name" },
  ["--module"] = { "module", "module name" },
  ["-p"] = { "--module-path", "module path specification" },
  ["--module-path"] = { "--module-path", "module path specification" },
  ["--upgrade-module-path"] = { "--upgrade-module-path", "module path specification" },
  ["--add-modules"] = { "--add-modules", MODULES },
  ["--limit-modules"] = { "--limit-modules", MODULES },
  ["--add-reads"] = { "--add-reads", MODULES },
  ["--add-exports"] = { "--add-exports", MODULES },
  ["--add-opens"] = { "--add-opens", MODULES },
  ["--patch-module"] = { "--patch-module", MODULES },
  ["--enable-native-access"] = { "--enable-native-access", MODULES },
}

---Options that print something, and whether the launcher then stops.
local SHOWING = {
  ["-version"] = true, ["--version"] = true, ["-fullversion"] = true, ["--full-version"] = true,
  ["-showversion"] = false, ["--show-version"] = false,
  ["-help"] = true, ["--help"] = true, ["-h"] = true, ["-?"] = true, ["-X"] = true, ["--help-extra"] = true,
}

local ONLY_IN_JAVA = {
  ["--list-modules"] = true, ["--describe-module"] = true, ["-d"] = true, ["--validate-modules"] = true,
  ["--dry-run"] = true, ["-XshowSettings"] = true, ["-Xinternalversion"] = true, ["-splash"] = true,
}

---@param words moonjar.Words
---@param word string
---@return string? role
---@return string value
local function read_valued(words, word)
  local name, value = word:match "^(%-%-[^=]+)=(.*)"
  local option = VALUED[name or word]
  if not option then return nil, word end
  value = value or words:next()
  if not value or not name and word ~= "-jar" and value:find "^%-" then
    refusal.usage("%s requires %s", word, option[2])
  end
  return option[1], value --[[@as string]]
end

---Reads up to the program, or to the end.
---@param launch moonjar.Launch
---@param words moonjar.Words
local function read_options(launch, words)
  local mode
  for word in words.next, words do
    if not word:find "^%-" then
      local source = launch.source or word:find "%.java$" and core.realpath(words:locate(word))
      launch.program = { mode = mode or source and "source" or "class", name = word, arguments = words:rest() }
      return
    end
    -- Options may come between -jar and its file.
    local role, value = "jar", word ---@type string?, string
    if word ~= "-jar" then role, value = read_valued(words, word) end
    if role == "jar" then
      mode = "jar"
    elseif role == "module" then
      launch.program = { mode = "module", name = value, arguments = words:rest() }
      return
    elseif role == "classpath" or role == "source" then
      launch[role] = value
    elseif role then
      vm_options.apply(launch, role .. "=" .. value)
    elseif SHOWING[word] ~= nil then
      launch.show, launch.finished = word, SHOWING[word]
      if launch.finished then return end
    elseif ONLY_IN_JAVA[word:match "^[^:=]*"] then
      refusal.unsupported(word, "use java for that")
    elseif word == "--disable-@files" then
      words.literal = true
    elseif word ~= "-server" and word ~= "-client" then
      vm_options.apply(launch, word)
    end
  end
  if mode then refusal.usage("-jar requires %s", VALUED["-jar"][2]) end
end

---@param launch moonjar.Launch
---@param name string
---@param announcement string
---@return string[]
local function read_variable(launch, name, announcement)
  local text = os.getenv(name)
  if not text then return {} end
  launch:notice(("%s %s: %s"):format(announcement, name, text))
  local words = require "moonjar.launcher.words".from_variable(text)
  if not words then refusal.usage("Unmatched quote in environment variable %s", name) end
  return words --[[@as string[] ]]
end

---@param launch moonjar.Launch
---@param texts string[]
---@param folder? string
local function read_words(launch, texts, folder)
  local words = setmetatable({ pending = {}, folder = folder }, Words)
  words:push(texts, false)
  -- This one option also covers those before it.
  for _, text in ipairs(texts) do
    if text == "-XX:+IgnoreUnrecognizedVMOptions" then launch.lenient = true end
  end
  read_options(launch, words)
end

---The variables come in HotSpot's order, so that the later one wins.
---@param launch moonjar.Launch
---@param args string[]
local function read_with_environment(launch, args)
  launch.classpath = os.getenv "CLASSPATH"
  local first = read_variable(launch, "JDK_JAVA_OPTIONS", "NOTE: Picked up")
  for _, word in ipairs(read_variable(launch, "JAVA_TOOL_OPTIONS", "Picked up")) do vm_options.apply(launch, word) end
  for _, word in ipairs(first) do
    if SHOWING[word] or VALUED[word] and (word == "-jar" or VALUED[word][1] == "module") then
      refusal.usage("Option %s is not allowed in environment variable JDK_JAVA_OPTIONS", word)
    end
  end
  read_words(launch, first)
  if launch.program then refusal.usage "Cannot specify main class in environment variable JDK_JAVA_OPTIONS" end
  read_words(launch, args)
  for _, word in ipairs(read_variable(launch, "_JAVA_OPTIONS", "Picked up")) do vm_options.apply(launch, word) end
end

---@param launch moonjar.Launch
local function check_together(launch)
  local name, word = next(launch.collectors)
  if name and next(launch.collectors, name) then
    error(refusal.initialization "Multiple garbage collectors selected")
  end
  if name and name ~= "Serial" and name ~= "Parallel" then
    launch:notice(("moonjar: %s: running on moonjar's own collector, which behaves as Serial does"):format(word))
  end
  for _, area in ipairs { "Heap", "Metaspace" } do
    local low_name, high_name = "Min" .. area .. "FreeRatio", "Max" .. area .. "FreeRatio"
    local low = launch.options[low_name] or core.options[low_name].default
    local high = launch.options[high_name] or core.options[high_name].default
    if low > high then
      refusal.option("%s (%d) must be less than or equal to %s (%d)", low_name, low, high_name, high)
    end
  end
end

---@class moonjar.ParseOptions
---@field environment? boolean whether CLASSPATH and the variables that hold options count
---@field folder? string where relative paths start, if not in the current folder

---@param args string[]
---@param options moonjar.ParseOptions
---@return moonjar.Launch launch its notices stand even if it is refused
---@return moonjar.Refusal? refusal
function M.parse(args, options)
  local launch = Launch.new()
  local ok, problem = pcall(function()
    if options.environment then read_with_environment(launch, args) else read_words(launch, args, options.folder) end
    check_together(launch)
  end)
  if not ok and type(problem) ~= "table" then error(problem, 0) end
  return launch, problem
end

return M
