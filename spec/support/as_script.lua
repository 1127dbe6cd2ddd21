-- moonjar as_script.lua [OPTION...] -cp PATH CLASS [ARG...]
-- Stands in for `java` as `moonjar run` does, but with a script's VM: the fixed world and the virtual clock.
local lfs = require "lfs"
local List = require "pl.List"
local moonjar = require "moonjar"

local words = List(table.move(arg, 1, #arg, 1, {}))
local main = words:index "-cp" + 2
local vm <close> = moonjar.new {
  flags = { table.unpack(words, 1, main - 1) }, cwd = lfs.currentdir(),
  stdin = io.read "a", stdout = io.stdout, stderr = io.stderr,
}
local result = vm:run(table.unpack(words, main))
os.exit(result.exit_code or error("the run ended in a " .. result.outcome))
