-- A fuzz target for what users type: flags, argument files, variables that hold flags, sizes and places.
local core = require "moonjar.core"
local List = require "pl.List"
local moonjar = require "moonjar"
local parsers = require "spec.robustness.fuzz.parsers"
local places = require "moonjar.repl.places"
local stringx = require "pl.stringx"
local utils = require "pl.utils"
local words = require "moonjar.launcher.words"

local try, folder = parsers.try, require "pl.path".currentdir()

io.stderr = assert(io.open("/dev/null", "w")) -- luacheck: ignore 122 (for the notices of flags that are ignored)

local FLAGS = List {
  "-Xms2m\n-Xmx20m\n-Xmn4m\n-Xss1m", "-Dkey=value\n-ea:app...\n-da", "-Xlog:gc*=debug,class+load:stderr:uptime,tags",
  "--add-opens\njava.base/java.lang=ALL-UNNAMED\n--add-modules=java.sql", "-XX:+UseParallelGC\n-XX:-UseTLAB",
  "-cp\nseeds:seeds/*\n-Xbootclasspath/a:seeds", "-p\nseeds\n--patch-module=a=seeds\n-m\na/b.C\nword",
  "-XX:+IgnoreUnrecognizedVMOptions\n-XX:Foo=1", "-jar\na.jar", "--source\n17\nA.java", "-XX:MaxRAMPercentage=12.5",
  "-XX:ThreadStackSize=0x100\n-XX:MaxRAMFraction=4", '-Xlog:gc:file="a.log"\n-Xloggc:b.log\n-Xlog:disable',
}
for _, option in ipairs(core.options) do
  local value = option.kind == "size" and "16m" or "7"
  FLAGS:append(option.kind == "boolean" and "-XX:+" .. option.name or ("-XX:%s=%s"):format(option.name, value))
end

---Opens a VM, and sometimes boots it. Flags that could name a file outside the scratch folder are left out.
---@param flags string[]
---@param text string that they were made from
local function open(flags, text)
  if (" " .. text):find "%W/" then return end
  local vm <close> = try(moonjar.new, { flags = flags, cwd = folder, budget = 1e5, stdout = false, stderr = false })
  if vm and parsers.is_chosen(text) then try(vm.boot, vm) end
end

local vm = moonjar.new { classpath = moonjar.compile "../Playground.java" }
local frame = vm:start "Playground".frame
local prompt = { class_name = function() end, frame = function() return frame end }

parsers.fuzz({
  { seeds = FLAGS, read = function(text) open(stringx.split(text, "\n"), text) end },
  {
    seeds = { '\u{FEFF}"-Da=b c" # d\r\n-Xmx9m \'-Db=\\t\\\n  e\'', "-cp seeds\n--disable-@files @more" },
    read = function(text)
      assert(utils.writefile("arguments", text, true))
      open({ "@arguments" }, text)
    end,
  },
  {
    seeds = { [[-Da="b c" '-Dd=e'f -Xss1m]] },
    read = function(text)
      local kept = table.concat(words.from_variable(text) or { text })
      assert(kept:gsub("[%s'\"]", "") == text:gsub("[%s'\"]", ""), "a character was lost")
    end,
  },
  {
    seeds = { "20m", " 1.5 GB ", "4096", ".5kib", "8388607t" },
    read = function(text)
      local bytes = try(moonjar.bytes, text)
      assert(bytes == nil or math.type(bytes) == "integer" and bytes >= 0, "a size is not a count of bytes")
    end,
  },
  {
    seeds = {
      "Playground:17", "a/Playground.java:17", "Play*.w?rk", "Playground.work@8", "Playground.new", "41", "loop()",
      "Playground$1#run", "java.lang.String::length",
    },
    read = function(text)
      for _, place in ipairs { text, places.resolve(prompt, text) } do
        local hook <close> = try(vm.break_at, vm, place)
        if hook and parsers.is_chosen(text) then try(hook.bound, hook) end
      end
    end,
  },
}, { "launcher/*.lua", "size.lua", "repl/places.lua" })
