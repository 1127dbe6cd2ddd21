-- Builds the fuzz targets of spec/robustness/fuzz, each in a folder of its own under build-fuzz.
local core = require "moonjar.core"
local dir = require "pl.dir"
local List = require "pl.List"
local moonjar = require "moonjar"
local path = require "pl.path"
local paths = require "spec.support.paths"
local process = require "spec.support.process"
local stringx = require "pl.stringx"
local utils = require "pl.utils"

local M = { TARGETS = { "class_file", "typed", "archives" } }

local SOURCES = paths.root .. "/spec/robustness/fuzz/"
local ASM = { "--add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED" }
local WITHOUT_STACK_MAPS = 49 -- the last such version

---@param pattern string
---@param ... string folders, from the project's root
---@return table files a List
local function find(pattern, ...)
  local files = List()
  for _, folder in ipairs { ... } do files:extend(dir.getallfiles(path.join(paths.root, folder), pattern)) end
  return files:sort()
end

---The classes of some fixtures, as javac wrote them and marked as old, and those that the fixtures build themselves.
---@param folder string
local function write_class_seeds(folder)
  local function save(bytes) assert(utils.writefile(folder .. "/" .. core.hash(bytes), bytes, true)) end
  local builders = find("*.java", "spec/fixtures/bytecode")
  local others = find("*.java", "spec/fixtures/language", "spec/fixtures/opcodes"):extend {
    paths.root .. "/spec/fixtures/support/ClassBuilder.java", paths.root .. "/spec/fixtures/support/Loader.java",
    paths.root .. "/spec/fixtures/support/Show.java",
  }
  local classes = moonjar.compile(builders .. others, { flags = ASM })
  dir.makepath(folder)
  for file in find("*.class", classes):iter() do
    local bytes = assert(utils.readfile(file, true))
    save(bytes)
    save(bytes:sub(1, 7) .. string.char(WITHOUT_STACK_MAPS) .. bytes:sub(9))
  end
  for file in builders:iter() do
    local vm <close> = moonjar.new { classpath = classes, flags = ASM }
    vm:break_at("support.Loader.define", function(frame)
      save(List(vm:value(frame.locals.file)):map(function(byte) return string.char(byte & 0xff) end):concat())
    end)
    vm:run("bytecode." .. path.splitext(path.basename(file)))
  end
end

---@param folder string
---@return table command a List
local function build_class_file(folder)
  local include = paths.jdk() .. "/include"
  -- The target has arenas of its own, and opens no archives.
  local sources = find("*.c", "src/base", "src/classfile"):filter(function(file)
    return not List { "arena.c", "classpath.c", "image.c", "lazy_zip.c" }:contains(path.basename(file))
  end)
  process.check(stringx.split [[clang -std=gnu11 -g -O2 -D_GNU_SOURCE -fwrapv -fno-strict-aliasing
    -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all]]:extend(sources):extend {
    "-I" .. paths.root .. "/include", "-I" .. paths.root .. "/src", "-I" .. include, "-I" .. include .. "/linux",
    SOURCES .. "class_file.c", "-lunistring", "-o", folder .. "/class_file",
  })
  write_class_seeds(folder .. "/seeds")
  return List { "./class_file" }
end

---@param folder string
---@param name string
---@return table command a List
local function build_script(folder, name)
  local archive = "libclang_rt.fuzzer_no_main-" .. stringx.strip(process.check { "uname", "-m" }.stdout) .. ".a"
  local library = stringx.strip(process.check { "clang", "-print-file-name=" .. archive }.stdout)
  process.check(stringx.split(process.check { "pkg-config", "--cflags", "lua5.4" }.stdout):put "clang":extend {
    "-shared", "-fPIC", "-O2", SOURCES .. "libfuzzer.c", library, "-lstdc++", "-o", folder .. "/libfuzzer.so",
  })
  -- What Lua has yet to collect looks like a leak, and deep traces of its allocations take most of the time.
  return List {
    "env", ("LUA_PATH=%s/?.lua;;"):format(paths.root), "ASAN_OPTIONS=malloc_context_size=2",
    paths.sanitized, SOURCES .. name .. ".lua", "-detect_leaks=0",
  }
end

---Builds a target, and returns the command that fuzzes it. An input that fails is saved in the command's folder.
---@param name string
---@param options string[] libFuzzer's
---@return spec.Command
function M.command(name, options)
  local folder = paths.root .. "/build-fuzz/" .. name
  assert(dir.makepath(folder .. "/corpus"))
  process.check { "rm", "-rf", folder .. "/seeds" }
  local command = (name == "class_file" and build_class_file or build_script)(folder, name)
  command:extend { "-max_len=8000", "-timeout=300", "-print_final_stats=1" }:extend(options)
  local env = { UBSAN_OPTIONS = "halt_on_error=1", XDG_CACHE_HOME = name == "archives" and folder .. "/cache" or nil }
  return { cwd = folder, env = env, table.unpack(command) }
end

return M
