vm_sources += files('lang.c')
