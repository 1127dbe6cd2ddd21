-- What -version and -help print among JAVA-ARGS.
local core = require "moonjar.core"

local M = {}

local USAGE = [[
Usage: moonjar COMMAND [OPTION...] CLASS [ARG...]
       moonjar COMMAND [OPTION...] -jar FILE.jar [ARG...]
       moonjar COMMAND [OPTION...] -m MODULE[/CLASS] [ARG...]
       moonjar COMMAND [OPTION...] FILE.java [ARG...]

The options are java's:
  -cp PATH                 Folders, jars and dir/*, with colons between them
  -p PATH                  The module path; also --add-modules, --add-opens and the like
  -DNAME=VALUE             A system property
  -ea, -da                 Turn assertions on or off
  -Xms, -Xmx, -Xmn, -Xss   Sizes of the heap, the young generation and each stack, as in -Xmx64m
  -verbose:gc, -Xlog:gc*   Log collections; -verbose:class logs classes
  @FILE                    More arguments, from a file
  -version                 Show the versions of the JDK and of moonjar
  -X                       List the -XX options
]]

---@param command moonjar.Command
---@return string
function M.usage(command)
  return (USAGE:gsub("COMMAND", command.name))
end

local FORMS = {
  boolean = "-XX:[+|-]%s", size = "-XX:%s=SIZE", number = "-XX:%s=N", percent = "-XX:%s=N.N", text = "-XX:%s=PATH",
}

---An option as the help and the manual show it.
---@param option moonjar.VmOption
---@return string form
---@return string? default unless the VM chooses
function M.describe(option)
  local form, default = FORMS[option.kind]:format(option.name), option.default
  if option.kind == "boolean" then return form, default == 1 and "on" or "off" end
  if default == 0 then return form end
  if option.kind == "size" and default % (1 << 20) == 0 then return form, ("%dm"):format(default >> 20) end
  return form, ("%g"):format(option.kind == "percent" and default / core.percent or default)
end

---@return string
local function list_options()
  local lines = {}
  for i, option in ipairs(core.options) do
    local form, default = M.describe(option)
    lines[i] = ("  %-45s%s%s\n"):format(form, option.help, default and (" (default: %s)"):format(default) or "")
  end
  return table.concat(lines)
end

---@param option string
---@param release table<string, string>
---@return string
local function version(option, release)
  local modern, build = option:find "^%-%-", release.JAVA_RUNTIME_VERSION or release.JAVA_VERSION
  if option:find "full" then return (modern and "openjdk %s\n" or 'openjdk full version "%s"\n'):format(build) end
  return (modern and "openjdk %s %s\n" or 'openjdk version "%s" %s\n'):format(release.JAVA_VERSION,
      release.JAVA_VERSION_DATE or "") ..
    ("OpenJDK Runtime Environment (build %s)\nmoonjar (build %s, interpreted mode)\n"):format(build, core.version)
end

---As with `java`, the forms with two dashes print on standard output and the others on standard error.
---@param option string
---@param jdk moonjar.Jdk
---@param command moonjar.Command
function M.show(option, jdk, command)
  local stream = option:find "^%-%-" and io.stdout or io.stderr
  if option:find "version" then
    stream:write(version(option, jdk.release))
  else
    stream:write((option == "-X" or option == "--help-extra") and list_options() or M.usage(command))
  end
  stream:flush()
end

return M
