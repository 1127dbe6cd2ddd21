-- Memory on moonjar beside live HotSpot, over a spread of flags. MOONJAR_FIGURES=1 prints what docs/fidelity.md quotes.
local List = require "pl.List"
local moonjar = require "moonjar"
local dir = require "pl.dir"
local paths = require "spec.support.paths"
local process = require "spec.support.process"
local stringx = require "pl.stringx"

local classes = moonjar.compile(dir.getfiles(paths.root .. "/spec/fidelity", "*.java"))

---What a VM prints for a line of flags, class and arguments, without the logs' times.
local function output(vm, line)
  local command = List(vm):extend { "-cp", classes }:extend(stringx.split(line))
  return (process.check(command).stdout:gsub("%[[%d.]+s%]", ""):gsub(" [%d.]+ms\n", "\n"))
end

local function on_java(line) return output(paths.oracle(), line) end
local function on_moonjar(line) return output({ paths.moonjar, "run" }, line) end

local function numbers(text)
  return stringx.split(text):map(tonumber)
end

local function it_is_within(percent, line)
  it(("is within %d%% for %s"):format(percent, line), function()
    local expected, actual = numbers(on_java(line)), numbers(on_moonjar(line))
    if os.getenv "MOONJAR_FIGURES" then print(line, expected, actual) end
    assert.is_true(#expected > 0)
    assert.equal(#expected, #actual)
    for i, figure in ipairs(expected) do assert.near(figure, actual[i], figure * percent / 100) end
  end)
end

local PARALLEL = "-XX:-UseSerialGC -XX:+UseParallelGC "

describe("the heap's geometry", function()
  for _, flags in ipairs {
    "-Xmx4m", "-Xms16m -Xmx256m", "-Xms1g -Xmx1g", "-Xms20m -Xmx20m -Xmn10m", "-Xms20m -Xmx20m -Xmn17m",
    "-Xms21m -Xmx33m -XX:NewRatio=5 -XX:SurvivorRatio=1", "-Xmx20m -Xmn30m", "-Xms10m -Xmx20m -XX:NewSize=15m",
    "-Xms20m -Xmx40m -XX:NewSize=8m -XX:MaxNewSize=4m", "-Xms64m -Xmx128m -XX:-UseAdaptiveSizePolicy",
    "-XX:MaxRAM=400m", "-XX:MaxRAM=1g -Xmn252m", "-XX:MaxRAM=2g -XX:MaxRAMPercentage=62.5 -XX:InitialRAMPercentage=2.5",
  } do
    for _, line in ipairs { flags .. " Geometry", PARALLEL .. flags .. " Geometry" } do
      it("is HotSpot's for " .. line, function() assert.equal(on_java(line), on_moonjar(line)) end)
    end
  end
end)

describe("what a full heap holds", function()
  for _, line in ipairs {
    "-Xmx4m Fill nodes", "-Xmx4m Fill exceptions", "-Xms6m -Xmx6m -Xmn3m Fill map", "-Xms20m -Xmx20m Fill list",
    "-Xms8m -Xmx24m -XX:NewRatio=1 Fill arrays", "-Xmx6m -XX:-UseTLAB -XX:SurvivorRatio=2 Fill nodes",
    "-Xmx64m -XX:PretenureSizeThreshold=100k Fill arrays", PARALLEL .. "-Xms30m -Xmx30m Fill arrays",
  } do
    it_is_within(5, line)
  end
end)

describe("the depth of a stack", function()
  for _, size in ipairs { "136k", "200k", "1m", "3m" } do it_is_within(5, ("-Xss%s Depth"):format(size)) end
end)

describe("the number of classes that fit", function()
  for _, line in ipairs {
    "-XX:MaxMetaspaceSize=2m Classes Tiny shared", "-XX:MaxMetaspaceSize=5m Classes Tiny each",
    "-XX:MaxMetaspaceSize=6m Classes Usual shared", "-XX:MaxMetaspaceSize=12m Classes Usual each",
    "-XX:MaxMetaspaceSize=3m Classes Proxy each", "-XX:CompressedClassSpaceSize=4m Classes Tiny each",
  } do
    it_is_within(15, line)
  end
end)

describe("the collections of a program that allocates large arrays", function()
  ---Each one's kind and cause, and any error.
  local function sequence(log) return (log:gsub("%d+M%->%d+M%(%d+M%)", "")) end

  for _, flags in ipairs {
    "-Xms20m -Xmx20m -Xmn10m", "-Xms64m -Xmx64m", "-Xms16m -Xmx256m", "-Xms40m -Xmx40m -XX:PretenureSizeThreshold=3m",
    "-Xms32m -Xmx48m -XX:NewRatio=1 -XX:SurvivorRatio=2", "-Xms8m -Xmx100m -XX:MaxTenuringThreshold=1",
  } do
    for _, arguments in ipairs { "2 4 4", "5 12 6" } do
      local line = ("%s -Xlog:gc LargeArrays %s"):format(flags, arguments)
      it("are HotSpot's for " .. line, function()
        -- HotSpot's own runs differ: now and then another of its threads takes a buffer out of eden.
        local actual, expected = sequence(on_moonjar(line)), nil
        for _ = 1, 5 do
          if expected ~= actual then expected = sequence(on_java(line)) end
        end
        assert.matches("Pause", actual)
        assert.equal(expected, actual)
      end)
    end
  end
end)

describe("docs/flags.md", function()
  it("is what tools/flags.lua prints from the table of options", function()
    assert.equal(process.check { paths.moonjar, "tools/flags.lua", cwd = paths.root }.stdout,
      require "pl.utils".readfile(paths.root .. "/docs/flags.md"))
  end)
end)
