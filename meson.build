project('moonjar', 'c',
  version: '0.2.1',
  meson_version: '>= 0.61',
  default_options: ['c_std=gnu11', 'warning_level=2', 'werror=true', 'optimization=2', 'debug=true',
                    'b_ndebug=true', 'b_lundef=false', 'b_lto=true'])

cc = meson.get_compiler('c')

# The heap is read through many types, and Java's arithmetic wraps and is never fused.
add_project_arguments('-D_GNU_SOURCE', '-fno-strict-aliasing', '-fwrapv', '-ffp-contract=off', '-fno-math-errno',
  '-fvisibility=hidden', '-fno-semantic-interposition', '-fno-plt', '-Wno-unused-parameter', language: 'c')

if get_option('b_lto')
  add_project_link_arguments('-flto=auto', language: 'c')
endif

# Only the JDK's headers are used. Its lib folder stays off the link line: it has a libzip of its own.
java_home = get_option('jdk_home')
jdk_headers = declare_dependency(
  compile_args: ['-isystem', java_home / 'include', '-isystem', java_home / 'include/linux'])

# src/base/lazy_zip.c loads libzip by the name that linking it would have recorded.
libzip = dependency('libzip')
libzip_name = run_command('readlink', libzip.get_variable('libdir') / 'libzip.so', check: true).stdout().strip()
add_project_arguments('-DMJ_LIBZIP="@0@"'.format(libzip_name), language: 'c')

vm_dependencies = [
  dependency('libffi'),
  dependency('libxxhash').partial_dependency(compile_args: true),
  libzip.partial_dependency(compile_args: true),
  cc.find_library('boost_context', static: true), # the shared one would bring in libstdc++
  cc.find_library('unistring'),
  cc.find_library('m'),
]
public_headers = include_directories('include')

vm_sources = []
vm_objects = []
foreach folder : ['base', 'classfile', 'core', 'heap', 'offheap', 'classes', 'threads', 'interp', 'jdk', 'observe']
  subdir('src' / folder)
endforeach

vm = static_library('moonjar', vm_sources,
  objects: vm_objects,
  include_directories: [public_headers, include_directories('src')],
  dependencies: [jdk_headers, vm_dependencies],
  install: true)

subdir('src/lua')
subdir('src/cli')

coverage = []
if get_option('b_coverage')
  coverage = declare_dependency(sources: 'spec/support/coverage.c', link_args: '-Wl,--wrap=_exit,--wrap=mj_lua_preload',
    compile_args: '-DMJ_COVERAGE_FOLDER="@0@"'.format(meson.current_build_dir() / 'lines'))
endif

# The JDK's native libraries ask for a libjvm.so. Whichever of our binaries holds the VM answers to that name.
whole_vm = declare_dependency(link_whole: [vm, binding], link_args: '-Wl,-soname,libjvm.so',
  include_directories: front_headers, dependencies: [jdk_headers, vm_dependencies, coverage])

executable('moonjar', cli_sources, dependencies: [whole_vm, lua, dependency('readline')], export_dynamic: true,
  install: true)
shared_module('moonjar', module_sources, dependencies: [whole_vm, lua_headers], name_prefix: '',
  install: true, install_dir: 'lib/lua/5.4')

subdir('packaging')
