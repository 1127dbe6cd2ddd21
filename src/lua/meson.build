lua = dependency('lua5.4', 'lua-5.4', 'lua54')

embedded = custom_target('embedded',
  output: 'embedded.c',
  depfile: 'embedded.d',
  command: [find_program('lua5.4'), files('../../tools/embed.lua'), meson.project_source_root(), '@OUTPUT@',
            '@DEPFILE@', files(get_option('chart_js'))])

front_headers = [public_headers, include_directories('..')]

# A Lua module takes Lua's functions from the program that loads it, so only the headers are named here.
lua_headers = lua.partial_dependency(compile_args: true)
binding = static_library('binding',
  files('archive.c', 'census.c', 'checkpoint.c', 'class.c', 'config.c', 'core.c', 'errand.c', 'event.c', 'field.c',
        'frame.c', 'handle.c', 'hook.c', 'host.c', 'jobs.c', 'machine.c', 'placement.c', 'shares.c'), embedded,
  c_args: ['-DMJ_VERSION="@0@"'.format(meson.project_version()), '-DMJ_JAVA_HOME="@0@"'.format(java_home)],
  include_directories: front_headers,
  dependencies: [lua_headers, jdk_headers, vm_dependencies])

module_sources = files('module.c')
