-- service.lua MINUTES: runs H2 and Netty under a tight heap, both in a script's VM and under `moonjar run`, and fails
-- if either process grows. It rests so that each takes at most a quarter of a core.
local Sandbox = require "spec.support.sandbox"
local dir = require "pl.dir"
local holdings = require "spec.support.holdings"
local List = require "pl.List"
local moonjar = require "moonjar"
local paths = require "spec.support.paths"
local utils = require "pl.utils"

local SECONDS = 60 * assert(tonumber(arg[1]), "expected a number of minutes")
local SAMPLES = 60
-- How far the peak of the last third may be above that of the middle one. The first third is for warming up.
local SLACK = { resident_kb = 512, descriptors = 4, mappings = 8 }
local FLAGS = {
  "-Xms16m", "-Xmx16m", "-XX:MaxMetaspaceSize=20m", "-XX:MaxDirectMemorySize=8m", "-Dio.netty.allocator.maxOrder=5",
  "-Dio.netty.machineId=02:00:00:00:00:01",
}

local jars = {}
for name in ("h2 netty-buffer netty-codec netty-common netty-resolver netty-transport jctools-core"):gmatch "%S+" do
  jars[#jars + 1] = ("/usr/share/java/%s.jar"):format(name)
end
local classpath = moonjar.compile("Service.java", { classpath = jars }) .. ":" .. table.concat(jars, ":")

local sandbox <close> = Sandbox.new()
assert(dir.makepath(sandbox:path "run") and os.execute("mkfifo " .. utils.quote_arg(sandbox:path "answers")))
local vm <close> = moonjar.new { classpath = classpath, flags = FLAGS, cwd = sandbox.root, stderr = io.stderr }
local command = List { paths.moonjar, "run" }:extend(FLAGS):extend { "-cp", classpath, "Service" }
local orders <close> = assert(io.popen(("cd %s && exec >../answers && echo $$ && exec %s"):format(
  utils.quote_arg(sandbox:path "run"), utils.quote_arg(command)), "w"))
local answers <close> = assert(io.open(sandbox:path "answers"))
local subjects = { { name = "script" }, { name = "run", pid = answers:read "l" } }

local rounds, start = 0, os.time()

local function round()
  assert(orders:write "\n":flush())
  vm:call("Service", "round")
  rounds = assert(tonumber(answers:read "l"), "the service has ended")
  if 4 * os.clock() > os.time() - start then os.execute "sleep 1" end
end

for sample = 1, SAMPLES do
  repeat round() until os.time() - start >= SECONDS * sample / SAMPLES
  collectgarbage()
  io.write(("%5d s %6d rounds"):format(os.time() - start, rounds))
  for _, subject in ipairs(subjects) do
    local now = holdings.measure(subject.pid)
    subject[sample] = now
    io.write(("   %s: %d kB, %d descriptors, %d mappings"):format(
      subject.name, now.resident_kb, now.descriptors, now.mappings))
  end
  io.write "\n":flush()
end

local function peak(subject, what, third)
  local most = 0
  for sample = (third - 1) * SAMPLES // 3 + 1, third * SAMPLES // 3 do most = math.max(most, subject[sample][what]) end
  return most
end

for _, subject in ipairs(subjects) do
  for what, slack in pairs(SLACK) do
    local before, after = peak(subject, what, 2), peak(subject, what, 3)
    assert(after <= before + slack, ("%s: %s grew from %d to %d"):format(subject.name, what, before, after))
  end
end
print "no growth"
