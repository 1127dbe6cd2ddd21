-- The command line. One table gives the commands and their help.
local M = {}

---@class moonjar.Command
---@field name string
---@field usage string what follows its name
---@field summary string
---@field module string has `main(args, command)`, which returns the exit code

---@type moonjar.Command[]
local COMMANDS = {
  { name = "run", usage = "JAVA-ARGS", module = "moonjar.cli.run", summary = "Run a Java program, as java does" },
  { name = "explain", usage = "JAVA-ARGS", module = "moonjar.cli.explain",
    summary = "Run it, then say where its memory went" },
  { name = "debug", usage = "[JAVA-ARGS | FILE.lua]", module = "moonjar.cli.debug",
    summary = "Stop it at a prompt, which plain moonjar also opens" },
  { name = "spec", usage = "[BUSTED-OPTION...]", module = "moonjar.cli.spec", summary = "Run busted specs" },
  { name = "demo", usage = "[--copy] [NAME]", module = "moonjar.cli.demo",
    summary = "List the experiments, or run or copy one" },
  { name = "init", usage = "[FOLDER]", module = "moonjar.cli.scaffold",
    summary = "Add a first memory spec to a Java project" },
  { name = "pack", usage = "FILE.lua -o F.zip", module = "moonjar.cli.pack", summary = "Put a run into one file" },
  { name = "replay", usage = "F.zip", module = "moonjar.cli.replay", summary = "Repeat a packed run" },
}

---Prints a message on standard error.
---@param format string
---@param ... any
---@return integer exit_code 1
function M.fail(format, ...)
  io.stdout:flush()
  io.stderr:write("moonjar: ", format:format(...), "\n")
  return 1
end

---Takes `NAME VALUE` or `NAME=VALUE` out of some arguments.
---@param args string[]
---@param name string
---@param last integer the last place at which it counts
---@return string? value empty if it is missing
function M.take_option(args, name, last)
  for i = 1, math.min(last, #args) do
    if args[i] == name then return table.remove(args, i) and table.remove(args, i) or "" end
    if args[i]:sub(1, #name + 1) == name .. "=" then return table.remove(args, i):sub(#name + 2) end
  end
end

---Finds a place for a command's output, before the work is done. The ending keeps a forgotten name from costing the
---user the next argument's file.
---@param name string
---@param ending string
---@return string? path absolute
---@return string? err
function M.create(name, ending)
  if name:sub(-#ending) ~= ending then return nil, ("expected a name that ends in %s, not %q"):format(ending, name) end
  local path = require "pl.path"
  local file = path.abspath(name)
  require "pl.dir".makepath(path.dirname(file))
  local was_there = path.exists(file)
  local probe <close>, problem = io.open(name, "ab")
  if not probe then return nil, "cannot write " .. problem end
  if not was_there then os.remove(file) end
  return file
end

---@return string
local function help()
  local lines = { "moonjar is a JVM, scripted from Lua, for understanding and testing memory behaviour.", "" }
  local function add(usage, summary) lines[#lines + 1] = ("  moonjar %-30s%s"):format(usage, summary) end
  add("FILE.lua [ARG...]", "Run an experiment")
  for _, command in ipairs(COMMANDS) do add(command.name .. " " .. command.usage, command.summary) end
  add("--report F.html ...", "Also write what happened as a page")
  add("--jobs N ...", "Run N trials at once; by default one for each processor")
  add("--shard K/N ...", "Do the K-th of N parts of the specs, or of each sweep and search")
  add("--help, --version", "Show this, or the version")
  return table.concat(lines, "\n") .. "\n\nStart with: moonjar demo oom/heap\n"
end

---@param word string
---@return integer exit_code
local function refuse(word)
  if word:find "%.java$" or word:find "%.jar$" or word == "-jar" or word == "-cp" or word:find "^%-X" then
    return M.fail("%s is for a Java program: put run before it, as in moonjar run -jar app.jar", word)
  end
  local names = { "--help", "--version" }
  for _, command in ipairs(COMMANDS) do names[#names + 1] = command.name end
  return M.fail("%s is not a command or a Lua file%s", word,
    require "moonjar.spelling".hint(word, names) or "; moonjar --help lists the commands")
end

---@param word string
---@return any
local function is_script(word)
  return word:find "%.lua$" or word:find "/" and not word:find "%.ja[rv]a?$"
end

---Lua takes any file that it cannot open for a missing one, so this has the last word on a module.
---@param name string
local function blame_the_host(name)
  local _probe <close>, problem = io.open "/dev/null"
  if problem then error(("cannot load %s%s"):format(name, problem:match ":.*"), 0) end
end

---@param argv string[] with the program's own name at 0
---@return integer exit_code
function M.main(argv)
  if argv[0] then table.insert(package.searchers, blame_the_host) end
  local word, args = argv[1], table.move(argv, 2, #argv, 1, {})
  if word and (word:find "^%-%-jobs" or word:find "^%-%-shard") then
    table.insert(args, 1, word)
    local count = #args
    local taken, problem = require "moonjar.cli.parallel".take_options(args, 1)
    if not taken then return M.fail("%s", problem) end
    return #args < count and M.main(args) or refuse(word)
  end
  if word == "help" and args[1] then return M.main { args[1], "--help" } end
  if word == nil then return M.main { "debug" } end
  if word == "--help" or word == "-h" or word == "help" then
    io.stdout:write(help())
    return 0
  elseif word == "--version" or word == "-version" then
    print("moonjar " .. require "moonjar.core".version)
    return 0
  end
  local words = { word, table.unpack(args) }
  local report = M.take_option(words, "--report", word == "spec" and #words or is_script(word) and 1 or 2)
  if report then return require "moonjar.report".around(report, words, M.main) end
  for _, command in ipairs(COMMANDS) do
    if command.name == word then return require(command.module).main(args, command) end
  end
  if is_script(word) then return require "moonjar.cli.script".run_file(word, args) end
  return refuse(word)
end

return M
