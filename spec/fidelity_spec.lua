-- Memory on moonjar beside live HotSpot, over a spread of flags. MOONJAR_FIGURES=1 prints what docs/fidelity.md quotes.
local List = require "pl.List"
local moonjar = require "moonjar"
local dir = require "pl.dir"
local paths = require "spec.support.paths"
local process = require "spec.support.process"
local stringx = require "pl.stringx"

local ASM = "/usr/share/java/asm-all.jar"
local classes = moonjar.compile(dir.getfiles(paths.root .. "/spec/fidelity", "*.java"), { classpath = ASM })

---What a VM prints for a line of flags, class and arguments, without the logs' times.
local function output(vm, line)
  local command = List(vm):extend { "-cp", classes .. ":" .. ASM }:extend(stringx.split(line))
  return (process.check(command).stdout:gsub("%[[%d.]+s%]", ""):gsub(" [%d.]+ms\n", "\n"))
end

local PARALLEL = "-XX:+UseParallelGC "

local function on_java(line)
  return output(paths.oracle(), stringx.replace(line, PARALLEL, "-XX:-UseSerialGC " .. PARALLEL))
end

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

describe("the heap's geometry", function()
  for _, flags in ipairs {
    "-Xmx4m", "-Xms16m -Xmx256m", "-Xms1g -Xmx1g", "-Xms20m -Xmx20m -Xmn10m", "-Xms20m -Xmx20m -Xmn17m",
    "-Xms21m -Xmx33m -XX:NewRatio=5 -XX:SurvivorRatio=1", "-Xmx20m -Xmn30m", "-Xms10m -Xmx20m -XX:NewSize=15m",
    "-Xms20m -Xmx40m -XX:NewSize=8m -XX:MaxNewSize=4m", "-Xms64m -Xmx128m -XX:-UseAdaptiveSizePolicy",
    "-XX:MaxRAM=400m", "-XX:MaxRAM=1g -Xmn252m", "-XX:MaxRAM=2g -XX:MaxRAMPercentage=62.5 -XX:InitialRAMPercentage=2.5",
    "-XX:MaxRAM=100m", "-XX:MaxRAM=100m -Xms70m", "-Xms7m -Xmx9m",
    "-Xlog:disable -Xms30m -Xmx90m -XX:MaxNewSize=85m",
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

describe("the price of a class", function() it_is_within(6, "Prices") end)

describe("the number of classes at each collection for metaspace", function()
  it_is_within(10, "-Xmn200m -XX:MetaspaceSize=4m Thresholds")
end)

describe("the collections of a program that allocates large arrays", function()
  ---Each one's kind and cause, and any error.
  local function sequence(log) return (log:gsub("%d+[KM]", "")) end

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

  for _, line in ipairs {
    "-Xms64m -Xmx64m LargeArrays 5 12 6", "-Xms16m -Xmx256m LargeArrays 2 4 4", "-Xms32m -Xmx32m Tides 1 16",
  } do
    it("are Parallel's for " .. line, function()
      local whole = PARALLEL .. "-XX:-UseAdaptiveSizePolicy -XX:ParallelGCThreads=1 -XX:-UseTLAB -Xlog:gc " .. line
      assert.equal(sequence(on_java(whole)), sequence(on_moonjar(whole)))
    end)
  end
end)

describe("each space's use and size, and the tenuring threshold, at all collections", function()
  local KILOBYTES = 128 -- an empty program holds 41K less, and the young generation grows in steps of 64K

  local function lines(log)
    return stringx.splitlines(log):filter(function(line) return not line:find "%[trace" end)
  end

  ---A line without its sizes, and those in kilobytes.
  local function parse(line)
    return (line:gsub("%b[]", ""):gsub("%d+[KM]", ""):gsub("%d+ bytes", "")), List(line:gmatch "(%d+)K"):map(tonumber)
  end

  -- HotSpot leaves dead wood after System.gc() too, so each run does without one or the other.
  local THOROUGH, UNASKED = "-XX:MarkSweepDeadRatio=0 ", "-XX:+DisableExplicitGC "
  local SNUG = "-XX:NewRatio=1 -XX:SurvivorRatio=1 -XX:MinHeapFreeRatio=10 -XX:MaxHeapFreeRatio=30 "
  for _, line in ipairs {
    THOROUGH .. "-Xms8m -Xmx64m Tides 2 24", THOROUGH .. "-Xms24m -Xmx24m -XX:SurvivorRatio=2 Tides 1 12",
    THOROUGH .. "-Xms24m -Xmx24m -XX:SurvivorRatio=2 -XX:TargetSurvivorRatio=83 -XX:MaxTenuringThreshold=3 Tides 2 6",
    THOROUGH .. SNUG .. "-Xms8m -Xmx100m Tides 1 30", THOROUGH .. SNUG .. "-Xms8m -Xmx100m Tides 2 30",
    UNASKED .. "-Xms8m -Xmx64m Tides 1 24", UNASKED .. "-Xms24m -Xmx24m -XX:MarkSweepDeadRatio=20 Tides 1 12",
    UNASKED .. "-Xms24m -Xmx24m -XX:MarkSweepDeadRatio=20 Tides 2 12",
    "-Xms16m -Xmx256m LargeArrays 2 4 4", "-Xms16m -Xmx256m LargeArrays 5 12 6",
  } do
    it("are HotSpot's for " .. line, function()
      local whole = "-XX:-UseTLAB -Xlog:gc,gc+heap,gc+age=debug " .. line
      local expected, actual = lines(on_java(whole)), lines(on_moonjar(whole))
      assert.is_true(#expected > 50)
      for i = 1, math.max(#expected, #actual) do
        local words, sizes = parse(expected[i] or "")
        local our_words, our_sizes = parse(actual[i] or "")
        assert.equal(words, our_words)
        for j, size in ipairs(sizes) do assert.near(size, our_sizes[j], KILOBYTES, expected[i]) end
      end
    end)
  end
end)

describe("docs/flags.md", function()
  it("is what tools/flags.lua prints from the table of options", function()
    assert.equal(process.check { paths.moonjar, "tools/flags.lua", cwd = paths.root }.stdout,
      require "pl.utils".readfile(paths.root .. "/docs/flags.md"))
  end)
end)
