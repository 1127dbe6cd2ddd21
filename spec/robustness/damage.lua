-- damage.lua FIRST COUNT: gives moonjar damaged text and files, and options with extreme values, many of which leave
-- too little to boot in. It may refuse any of them, but clearly.
local core = require "moonjar.core"
local moonjar = require "moonjar"
local packs = require "moonjar.pack.format"
local Sandbox = require "spec.support.sandbox"
local trials = require "spec.support.trials"
local utils = require "pl.utils"

local any = trials.any
local classes = moonjar.compile("Playground.java")
local sandbox <close> = Sandbox.new { ["empty.lua"] = "require 'moonjar'.new {}:gc()" }

local FLAGS = {
  "-Xmx20m", "-Xss1m", "-Xmn4m", "-Dkey=value", "-ea:app...", "-Xlog:gc*=debug:stdout:uptime,tags", "-verbose:class",
  "--add-opens=java.base/java.lang=ALL-UNNAMED", "--add-modules=java.sql", "-XX:+UseSerialGC", "-XX:NewRatio=3",
  "-XX:MaxRAMPercentage=12.5", "--limit-modules=java.base", "-Xshare:auto",
}
local PLACES = { "Playground:17", "a/Playground.java:17", "Play*.work", "Playground.work@8", "Playground.<init>" }
local EXTREMES = { "0", "1", "2", "15", "99", "4k", "64k", "1m", "3m", "1g", "2147483647", "4g", "9223372036854775807" }
local MANIFEST = "Manifest-Version: 1.0\r\nMain-Class: Playground\r\nClass-Path: a%20b.jar ../c/\r\n  d.jar\r\n\r\n"
local SPLINTERS = { "", "\0", "\xff", "名", "-", ":", "=", "%", "*", ".", "@", '"', "\\", "\n", " ", "0", ("9"):rep(20) }

local function damaged(text)
  for _ = 1, math.random(3) do
    local at = math.random(0, #text)
    text = text:sub(1, at) .. any(SPLINTERS) .. text:sub(at + math.random(3))
  end
  return text
end

local function overwritten(bytes)
  local at = math.random(#bytes)
  return bytes:sub(1, at - 1) .. string.char(math.random(0, 255)) .. bytes:sub(at + 1)
end

local function extreme_option()
  local option = any(core.options)
  if option.name:find "Dump" or option.name:find "Crash" or option.name == "GCStressInterval" then return "-Xint" end
  return option.kind == "boolean" and "-XX:" .. any { "+", "-" } .. option.name
    or ("-XX:%s=%s"):format(option.name, any(EXTREMES))
end

local function run(options, main)
  options.budget, options.cwd = 2e5, sandbox.root
  local vm <close> = moonjar.new(options)
  vm:run(main)
end

local function jar_with(manifest)
  local zip <close> = assert(core.open_zip(sandbox:path "a.jar", "w"))
  assert(zip:add("META-INF/MANIFEST.MF", sandbox:write("manifest", manifest)))
  assert(zip:add("Playground.class", classes .. "/Playground.class"))
  assert(zip:save())
  return sandbox:path "a.jar"
end

assert(sandbox:moonjar { "pack", "empty.lua", "-o", "pack.zip" }.code == 0)
local pack = assert(utils.readfile(sandbox:path "pack.zip", true))
local jar = assert(utils.readfile(jar_with(MANIFEST), true))

local ATTEMPTS = {
  function() moonjar.bytes(damaged(any { "20m", "1.5 GB", "4096" })) end,
  function() run({ classpath = classes, flags = { damaged(any(FLAGS)) } }, "Playground") end,
  function() run { flags = { "@" .. sandbox:write("args", damaged '"-Da=b c" # d\n-Xmx9m -jar a.jar') } } end,
  function() run { flags = { "-jar", jar_with(damaged(MANIFEST)) } } end,
  function() run { flags = { "-jar", sandbox:write("b.jar", overwritten(jar)) } } end,
  function() packs.read(sandbox:write("b.zip", overwritten(pack)), sandbox:path "unpacked") end,
  function()
    local vm <close> = moonjar.new { classpath = classes }
    for _ = 1, 20 do vm:break_at(damaged(any(PLACES))):remove() end
  end,
  function()
    local flags = { "-Xmx" .. any { "3m", "8m", "64m" }, any { "-Xint", "-XX:+UseParallelGC" } }
    for i = 3, math.random(3, 5) do flags[i] = extreme_option() end
    print(table.concat(flags, " "))
    run({ classpath = classes, flags = flags }, "Playground")
  end,
}

trials.run(function()
  for _, attempt in ipairs(ATTEMPTS) do xpcall(attempt, trials.check_error) end
end)
