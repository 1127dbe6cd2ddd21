local contains = require "spec.support.text".contains
local dir = require "pl.dir"
local moonjar = require "moonjar"
local path = require "pl.path"
local paths = require "spec.support.paths"
local process = require "spec.support.process"
local Sandbox = require "spec.support.sandbox"
local utils = require "pl.utils"

describe("an installation", function()
  local sandbox, staging, prefix
  lazy_setup(function()
    sandbox, staging = Sandbox.new(), process.check { "mktemp", "-d" }.stdout:match "[^\n]*"
    process.check { "meson", "install", "-C", paths.root .. "/build", "--no-rebuild", "--destdir", staging }
    prefix = dir.getallfiles(staging, "*/bin/moonjar")[1]:match "^(.*)/bin/moonjar$"
  end)
  lazy_teardown(function()
    sandbox:remove()
    process.check { "rm", "-rf", staging }
  end)

  it("runs an experiment, a spec and the debugger for a user who is not root", function()
    local home <close> = Sandbox.new {
      ["spec/a_spec.lua"] = 'it("runs", function() assert.equal(1024, require "moonjar".bytes "1k") end)',
      ["A.java"] = "class A { public static void main(String[] args) { System.out.println(6 * 7); } }",
    }
    process.check { "chmod", "-R", "a+rwX", staging, home:path "." }
    local command = { "env", "XDG_CACHE_HOME=" .. home:path "cache", prefix .. "/bin/moonjar" }
    if require "lfs".attributes("/proc/self", "uid") == 0 then
      command = { "setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups", table.unpack(command) }
    end
    contains("Java heap space", home:run(command, { "demo", "oom/heap" }).stdout)
    contains("1 success /", home:run(command, { "spec" }).stdout)
    contains("\n42\n", home:run(command, { "debug", "A.java", stdin = "continue\n" }).stdout)
  end)

  it("has a module for a stock Lua", function()
    local env = { LUA_CPATH_5_4 = prefix .. "/lib/lua/5.4/?.so;;" }
    assert.equal("1024\n", sandbox:run({ "lua5.4" }, { "-e", 'print(require "moonjar".bytes "1k")', env = env }).stdout)
  end)

  it("gives an editor its own annotations", function()
    sandbox:write("p/Main.java", "class Main {}")
    assert.equal(0, sandbox:run({ prefix .. "/bin/moonjar" }, { "init", "p" }).code)
    contains(prefix .. "/share/moonjar/lua", utils.readfile(sandbox:path "p/.luarc.json"))
  end)

  it("has a man page with every command", function()
    local page = assert(utils.readfile(prefix .. "/share/man/man1/moonjar.1"))
    for name in sandbox:moonjar { "--help" }.stdout:gmatch "\n  moonjar (%l+)" do contains("moonjar " .. name, page) end
  end)

  for line, expected in pairs {
    ["moonjar sp"] = "spec", ["moonjar demo oom/met"] = "oom/metaspace", ["moonjar spec --jun"] = "--junit",
    ["moonjar run -XX:MaxDirect"] = "MaxDirectMemorySize=", ["moonjar demo --co"] = "--copy",
  } do
    it("completes " .. line, function()
      local script = [[. "$0"; COMP_LINE=$1 COMP_POINT=${#1} COMP_WORDS=($1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _moonjar; printf '%s\n' "${COMPREPLY[0]}"]]
      assert.equal(expected .. "\n", sandbox:run({ "bash", "-c", script }, {
        prefix .. "/share/bash-completion/completions/moonjar", line,
        env = { PATH = prefix .. "/bin:" .. os.getenv "PATH" },
      }).stdout)
    end)
  end

  it("builds the embedding example with pkg-config's flags", function()
    local env = { PKG_CONFIG_PATH = path.dirname(dir.getallfiles(prefix, "*/moonjar.pc")[1]) }
    process.check { "sh", "-c", [[cc -Wall -Wextra -Werror "$0" -o "$1" \
      $(pkg-config --define-variable=prefix="$2" --cflags --libs moonjar)]],
      paths.root .. "/examples/embed.c", sandbox:path "embed", prefix, env = env }
    local classes = moonjar.compile [[class Fill {
      public static void main(String[] a) { System.out.println(a[0]); for (Object o = null;;) o = new Object[] { o }; }
    }]]
    local outcome = sandbox:run({ "./embed" }, { paths.jdk(), classes, "Fill", "hello" })
    assert.equal(1, outcome.code)
    for _, part in ipairs { "hello", "a collection left", "out of memory: Java heap space" } do
      contains(part, outcome.stdout)
    end
  end)
end)

describe("--help", function()
  it("is answered by every command", function()
    for name in process.check { paths.moonjar, "--help" }.stdout:gmatch "\n  moonjar (%l+)" do
      contains("Usage: moonjar " .. name, process.check { paths.moonjar, name, "--help" }.stdout)
    end
  end)
end)
