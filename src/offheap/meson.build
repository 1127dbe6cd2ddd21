vm_sources += files('checks.c', 'offheap.c', 'spans.c', 'trace.c')
