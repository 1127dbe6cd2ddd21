-- A fuzz target for jars and packs, and for the manifest in each, which a checksum would otherwise shield.
local core = require "moonjar.core"
local dir = require "pl.dir"
local moonjar = require "moonjar"
local packs = require "moonjar.pack.format"
local parsers = require "spec.robustness.fuzz.parsers"
local path = require "pl.path"
local utils = require "pl.utils"

local try, folder = parsers.try, path.currentdir()

---@param name string
---@param text string
---@return string path
local function write(name, text)
  assert(utils.writefile(name, text, true))
  return folder .. "/" .. name
end

-- The least class file: four constants, the class and its superclass, and nothing in it.
local class = write("Small.class", string.pack(">I4 I4 I2 Bs2 BI2 Bs2 BI2 I2I2I2 I8",
  0xCAFEBABE, 61, 5, 1, "Small", 7, 1, 1, "java/lang/Object", 7, 3, 1, 2, 4, 0))

---@param entries string[][] the name and the file of each
---@return string path
local function zip(entries)
  os.remove "made.zip"
  local archive <close> = assert(core.open_zip("made.zip", "w"))
  for _, entry in ipairs(entries) do assert(archive:add(entry[1], entry[2])) end
  assert(archive:save())
  return folder .. "/made.zip"
end

---@param manifest string
---@return string path
local function jar_with(manifest)
  return zip { { "META-INF/MANIFEST.MF", write("manifest", manifest) }, { "Small.class", class } }
end

---The application's jars are Java's to read, and those of the boot class path are the VM's.
---@param jar string
---@param loads? boolean
local function read_jar(jar, loads)
  core.remove_tree(folder .. "/cache") -- of mended copies
  require "moonjar.jar".find_start(jar)
  local archive <close> = core.open_zip(jar)
  if archive then
    for _, name in ipairs(archive:names()) do archive:read(name, 1 << 20) end
  end
  local options = { flags = { "-Xbootclasspath/a:" .. jar }, heap = "8m", cwd = folder }
  if not loads then return try(require "moonjar.setup".plan, options) end
  local vm <close> = try(moonjar.new, options)
  if vm then pcall(vm.class, vm, "Small") end
end

---A pack that is accepted has all that replaying it starts from, and wrote nothing beside its folder.
---@param file string
local function read_pack(file)
  local root = folder .. "/unpacked/root"
  core.remove_tree(folder .. "/unpacked")
  dir.makepath(root)
  local manifest, problem = packs.read(file, root)
  for name in path.dir "unpacked" do assert(name == "root" or name:find "^%.%.?$", "it led out of its folder") end
  if not manifest then return assert(#problem > 0) end
  assert(path.isdir(root .. "/files" .. manifest.cwd) and path.isfile(root .. "/files" .. manifest.script))
  for _, argument in ipairs(manifest.args) do assert(type(argument) == "string") end
end

local MANIFEST = "Manifest-Version: 1.0\r\nMain-Class: Small\r\nClass-Path: a%20b.jar file:../c/\r\n  made.zip\r\n\r\n"
local jar = assert(utils.readfile(jar_with(MANIFEST), true))

dir.makepath "packed/files/a"
local script = write("packed/files/a/名.lua", "return")
os.remove "packed/moonjar-pack.json"
assert(packs.write("pack.zip", folder .. "/packed", {
  versions = { moonjar = "1", jdk = "17" }, script = "/a/名.lua", cwd = "/a", args = { "b\n" }, exit_code = 0,
  format = packs.VERSION, files = {}, folders = {},
}))

parsers.fuzz({
  {
    seeds = { jar, "#!/bin/sh\nexit\n" .. jar },
    read = function(bytes) read_jar(write("damaged.jar", bytes), parsers.is_chosen(bytes)) end,
  },
  {
    seeds = { MANIFEST, "\u{FEFF}class-path: ./名+.jar\n\nName: a\nClass-Path: b" },
    read = function(text) read_jar(jar_with(text)) end,
  },
  { seeds = { utils.readfile("pack.zip", true) }, read = function(bytes) read_pack(write("damaged.zip", bytes)) end },
  {
    seeds = { utils.readfile("packed/moonjar-pack.json", true) },
    read = function(text)
      read_pack(zip { { "moonjar-pack.json", write("manifest", text) }, { "files/a/名.lua", script } })
    end,
  },
}, { "jar.lua", "mend.lua", "world.lua", "pack/format.lua" })
