vm_sources += files('access.c', 'memory.c', 'unsafe.c')
