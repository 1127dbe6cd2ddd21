vm_sources += files('memory.c', 'unsafe.c')
