# What `meson install` adds to the executable, the Lua module and the library.
data = get_option('datadir')

install_subdir('../include/moonjar', install_dir: get_option('includedir'))

# The binaries have their own copy of the Lua. This one is for editors, which read its annotations.
install_subdir('../lua', install_dir: data / 'moonjar')
install_subdir('../docs', install_dir: data / 'doc/moonjar', strip_directory: true)
install_data('completion.bash', rename: 'moonjar', install_dir: data / 'bash-completion/completions')

custom_target('manual',
  input: ['manual.md', '../docs/commands.md'],
  output: 'moonjar.1',
  command: ['sh', '-c', 'sed "/^# Commands/d" "$@" | "$0" -s -Tman --out-no-smarty --nroff-nolinks',
            find_program('lowdown'), '@INPUT@'],
  capture: true,
  install: true,
  install_dir: get_option('mandir') / 'man1')

# The JDK's native libraries look for the VM's functions in the program, so it takes and exports all of them.
import('pkgconfig').generate(name: 'moonjar',
  description: 'A JVM for understanding and testing memory behaviour',
  libraries: ['-L${libdir}', '-Wl,--whole-archive,-lmoonjar,--no-whole-archive', '-rdynamic', '-Wl,-soname,libjvm.so',
              vm_dependencies],
  variables: ['java_home=' + java_home])
