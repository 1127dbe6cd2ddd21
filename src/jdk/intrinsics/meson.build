vm_sources += files('lang.c', 'numbers.c', 'strings.c')
