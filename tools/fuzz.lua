-- ./dev fuzz [TARGET] [SECONDS]: fuzzes one target, or each in turn. The next run goes on from what this one learns.
local fuzzing = require "spec.support.fuzzing"
local List = require "pl.List"
local process = require "spec.support.process"

local targets, seconds = List(fuzzing.TARGETS), "60"
for _, word in ipairs(arg) do
  if word:find "^[1-9]%d*$" then
    seconds = word
  elseif List(fuzzing.TARGETS):contains(word) then
    targets = List { word }
  else
    io.stderr:write(("dev: %s is neither a number of seconds nor one of %s\n"):format(word, targets:concat ", "))
    os.exit(2)
  end
end

for name in targets:iter() do
  io.stderr:write("== Fuzzing ", name, "\n")
  local command = fuzzing.command(name, { "-max_total_time=" .. seconds, "corpus", "seeds" })
  if not os.execute(("cd %s && %s"):format(require "pl.utils".quote_arg(command.cwd), process.line(command))) then
    os.exit(1)
  end
end
