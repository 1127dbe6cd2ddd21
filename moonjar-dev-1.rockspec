-- For `luarocks --lua-version 5.4 make`, in a checkout. docs/install.md lists what the build needs.
rockspec_format = "3.0"
package = "moonjar"
version = "dev-1"
source = { url = "git+file://." }
description = { summary = "A JVM, scripted from Lua, for understanding and testing memory behaviour" }
supported_platforms = { "linux" }
dependencies = { "lua ~> 5.4", "argparse", "busted", "dkjson", "luafilesystem", "luasystem", "lua-term", "penlight" }
build = {
  type = "command",
  build_command = "meson setup build-rock -Dwerror=false && ninja -C build-rock",
  install = { lib = { moonjar = "build-rock/moonjar.so" }, bin = { moonjar = "build-rock/moonjar" } },
}
