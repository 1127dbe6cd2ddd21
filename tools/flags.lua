-- Prints docs/flags.md from the VM's table of options. Usage: build/moonjar tools/flags.lua
local about = require "moonjar.cli.about"

print [[
# Flags

The `-XX` options that moonjar obeys. They mean what they do in HotSpot 17; [Fidelity](fidelity.md) says how closely.
A size takes `k`, `m` or `g`. Where no default is shown, there is no limit or the VM chooses, and
`-XX:+PrintFlagsFinal` shows its choice. `UseFreeListOldGen`, `StackSize` and `GCStressInterval` are moonjar's own.
This page is generated from `include/moonjar/options.h`.

| Option | Default | Meaning |
|---|---|---|]]
for _, option in ipairs(require "moonjar.core".options) do
  local form, default = about.describe(option)
  print(("| `%s` | %s | %s |"):format(form:gsub("|", "\\|"), default or "", (option.help:gsub("%*", "\\*"))))
end
