vm_sources += files('boot.c', 'builtins.c', 'direct.c', 'launch.c', 'machine.c', 'object.c')

foreach part : ['native', 'jni', 'runtime', 'reflect', 'unsafe', 'intrinsics']
  subdir(part)
endforeach
