-- The options that HotSpot itself reads, each a single word. They may also come from JAVA_TOOL_OPTIONS.
local refusal = require "moonjar.launcher.refusal"

local M = {}

---@alias moonjar.OptionHandler fun(launch: moonjar.Launch, rest: string, word: string)

local LARGEST_STACK = 1 << 30

local function accept() end

---@param reason string
---@return moonjar.OptionHandler
local function unsupported(reason)
  return function(_, _, word) refusal.unsupported(word, reason) end
end

---@param what string
---@param least integer
---@param ... string the options that it sets
---@return moonjar.OptionHandler
local function size(what, least, ...)
  local names = { ... }
  return function(launch, text, word)
    local bytes = require "moonjar.launcher.xx".number(text)
    if not bytes or bytes < least then refusal.option("Invalid %s: %s", what, word) end
    for _, name in ipairs(names) do launch.options[name] = bytes end
  end
end

---@type moonjar.OptionHandler
local function stack(launch, text, word)
  local bytes = require "moonjar.launcher.xx".number(text)
  if not bytes then refusal.option("Invalid thread stack size: %s", word) end
  if bytes > LARGEST_STACK then
    refusal.option("Invalid thread stack size: %s\nThe specified size exceeds the maximum representable size.", word)
  end
  launch:set_stack(bytes --[[@as integer]])
end

---@param boot integer
---@param others integer
---@return moonjar.OptionHandler
local function verify(boot, others)
  return function(launch)
    launch.options.BytecodeVerificationLocal, launch.options.BytecodeVerificationRemote = boot, others
  end
end

---@param short string
---@return moonjar.OptionHandler
local function assertion(short)
  return function(launch, scope)
    launch.assertions[#launch.assertions + 1] = scope == "" and short or short .. ":" .. scope
  end
end

---@param ... string
---@return moonjar.OptionHandler
local function logs(...)
  local names = { ... }
  return function(launch)
    for _, name in ipairs(names) do launch.log[name] = true end
  end
end

---@type moonjar.OptionHandler
local function xlog(launch, _, word)
  require "moonjar.launcher.log".apply(launch, word)
end

---@param field string
---@return moonjar.OptionHandler
local function sets(field)
  return function(launch, value) launch[field] = value end
end

---@param prefix string
---@return moonjar.OptionHandler
local function adds(prefix)
  return function(launch, value) launch:add_property(prefix, value) end
end

---@param key string
---@param fixed? string
---@return moonjar.OptionHandler
local function property(key, fixed)
  return function(launch, value) launch:set_property(key, fixed or value) end
end

---@param reason string
---@return moonjar.OptionHandler
local function ignored(reason)
  return function(launch, _, word) launch:ignore(word, reason) end
end

---@type moonjar.OptionHandler
local function define(launch, text, word)
  local key, value = text:match "^([^=]*)=?(.*)"
  if key:find "^com%.sun%.management%." then
    launch:ignore(word, "moonjar runs no JMX agent")
  end
  if key == "java.class.path" then launch.classpath = value else launch:set_property(key, value) end
end

---@type moonjar.OptionHandler
local function patch(launch, text)
  local module, path = text:match "^([^=]*)=(.*)"
  if not module then refusal.option "Missing '=' after module name" end
  launch.patches[#launch.patches + 1] = { module = module, path = path }
end

---@type moonjar.OptionHandler
local function append_to_boot(launch, path)
  launch.boot_classpath = launch.boot_classpath and launch.boot_classpath .. ":" .. path or path
end

local NO_AGENTS = unsupported "moonjar runs no agents"

---@type table<string, moonjar.OptionHandler>
local WHOLE = {
  ["-ea"] = assertion "-ea", ["-enableassertions"] = assertion "-ea",
  ["-da"] = assertion "-da", ["-disableassertions"] = assertion "-da",
  ["-esa"] = assertion "-esa", ["-enablesystemassertions"] = assertion "-esa",
  ["-dsa"] = assertion "-dsa", ["-disablesystemassertions"] = assertion "-dsa",
  ["-verbose"] = logs("class_load", "class_unload"), ["-verbose:class"] = logs("class_load", "class_unload"),
  ["-verbose:gc"] = logs "gc", ["-verbosegc"] = logs "gc", ["-Xlog"] = xlog,
  ["-Xverify"] = verify(1, 1), ["-Xverify:all"] = verify(1, 1), ["-verify"] = verify(1, 1), ["-Xfuture"] = verify(1, 1),
  ["-Xverify:remote"] = verify(0, 1), ["-verifyremote"] = verify(0, 1),
  ["-Xverify:none"] = verify(0, 0), ["-noverify"] = verify(0, 0),
  ["-Xdiag"] = property("sun.java.launcher.diag", "true"),
  ["--show-module-resolution"] = property("jdk.module.showModuleResolution", "true"),
  ["-Xnoclassgc"] = ignored "classes are always unloaded",
  ["-Xshare:dump"] = unsupported "moonjar has no class archives",
  ["--enable-preview"] = function(launch) launch.options.EnablePreview = 1 end,
  ["-Xint"] = accept, ["-Xmixed"] = accept, ["-Xcomp"] = accept, ["-Xbatch"] = accept, ["-Xrs"] = accept,
  ["-Xshare:auto"] = accept, ["-Xshare:on"] = accept, ["-Xshare:off"] = accept, ["-Xcheck:jni"] = accept,
  ["-Xdebug"] = accept, ["-Xnoagent"] = accept,
}

---Options that go on after their name. The first that fits is taken.
---@type { [1]: string, [2]: moonjar.OptionHandler }[]
local PREFIXED = {
  { "-D", define },
  { "-XX:", function(launch, _, word) require "moonjar.launcher.xx".apply(launch, word) end },
  { "-Xms", size("initial heap size", 0, "InitialHeapSize") },
  { "-Xmx", size("maximum heap size", 1, "MaxHeapSize") },
  { "-Xmn", size("initial young generation size", 1, "NewSize", "MaxNewSize") },
  { "-Xss", stack },
  { "-Xoss", accept },
  { "-Xlog:", xlog },
  { "-Xloggc:", function(launch, file) xlog(launch, file, "-Xlog:gc:file=" .. file) end },
  { "-verbose:", ignored "moonjar has no such log" },
  { "-ea:", assertion "-ea" }, { "-enableassertions:", assertion "-ea" },
  { "-da:", assertion "-da" }, { "-disableassertions:", assertion "-da" },
  { "-Xbootclasspath/a:", append_to_boot },
  { "--module-path=", sets "module_path" },
  { "--upgrade-module-path=", sets "upgrade_path" },
  { "--patch-module=", patch },
  { "--add-modules=", adds "jdk.module.addmods" },
  { "--add-reads=", adds "jdk.module.addreads" },
  { "--add-exports=", adds "jdk.module.addexports" },
  { "--add-opens=", adds "jdk.module.addopens" },
  { "--enable-native-access=", adds "jdk.module.enable.native.access" },
  { "--limit-modules=", property "jdk.module.limitmods" },
  { "--illegal-access=", ignored "Java 17 has no such option" },
  { "-javaagent:", NO_AGENTS }, { "-agentlib:", NO_AGENTS }, { "-agentpath:", NO_AGENTS }, { "-Xrun", NO_AGENTS },
}

---@param launch moonjar.Launch
---@param word string
function M.apply(launch, word)
  if not word:find "^%-Djava%.class%.path=" then launch.arguments[#launch.arguments + 1] = word end
  if WHOLE[word] then return WHOLE[word](launch, "", word) end
  for _, option in ipairs(PREFIXED) do
    local prefix, handler = option[1], option[2]
    if word:sub(1, #prefix) == prefix then return handler(launch, word:sub(#prefix + 1), word) end
  end
  if not (launch.lenient and word:find "^%-X") then refusal.option("Unrecognized option: %s", word) end
end

return M
