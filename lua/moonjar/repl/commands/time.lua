-- Commands that go back in the run.

---@class moonjar.Repl
---@field marks_made? integer each is in the variable markN

---@param repl moonjar.Repl
---@param code string that returns a stop
---@return moonjar.Stop
local function travel(repl, code)
  repl:vm()
  local stop = repl:go(code)
  repl.shown = nil -- even if it has not moved
  return stop
end

---@param name string
---@return fun(repl: moonjar.Repl, text: string)
local function to_origin(name)
  return function(repl, text) travel(repl, ("vm:%s(%s)"):format(name, repl:object_code(text))) end
end

---@type moonjar.ReplGroup
return {
  title = "Going back",
  {
    name = "reverse-step", short = { "rs" }, usage = "[N]", example = "reverse-step 3", repeats = true,
    summary = "Go back to the line before, into calls too",
    details = "What you changed after that line is changed again on the way forward, unless you change something "
      .. "else first. Output is not printed again, and input is fed again.",
    run = function(repl, text)
      local count = text == "" and 1 or text:find "^[1-9]%d?%d?%d?%d?$" and tonumber(text)
      for _ = 1, count or repl:refuse("expected a count from 1 to 99999, not %s", text) do
        if travel(repl, "vm:reverse_step()").reason ~= "step" then break end
      end
    end,
  },
  {
    name = "reverse-continue", short = { "rc" }, example = "reverse-continue", repeats = true,
    summary = "Go back to the last breakpoint, watchpoint or catchpoint",
    run = function(repl) travel(repl, "vm:reverse_continue()") end,
  },
  {
    name = "birth", usage = "OBJECT", complete = "expression", example = "birth $1",
    summary = "Go back to an object's allocation", run = to_origin "birth",
  },
  {
    name = "pinned", usage = "OBJECT", complete = "expression", example = "pinned $1",
    summary = "Go back to the store that made an object's present holder keep it", run = to_origin "pinned",
  },
  {
    name = "checkpoint", example = "checkpoint", summary = "Mark this moment, for rewind",
    run = function(repl)
      local number = (repl.marks_made or 0) + 1
      repl:vm()
      repl:perform(("mark%d = vm:checkpoint()"):format(number))
      repl.marks_made = number
      repl:say("Checkpoint %d. rewind %d returns here.", number, number)
    end,
  },
  {
    name = "rewind", usage = "[NUMBER]", example = "rewind 1",
    summary = "Return to a checkpoint, by default the latest",
    run = function(repl, text)
      local name = "mark" .. (text == "" and tostring(repl.marks_made) or text)
      if not repl.scope.own[name] then
        repl:refuse("there is no checkpoint%s; checkpoint makes one", text == "" and "" or " " .. text)
      end
      travel(repl, ("vm:rewind(%s)"):format(name))
    end,
  },
}
