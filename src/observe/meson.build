vm_sources += files('observer.c')
