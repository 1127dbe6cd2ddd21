vm_sources += files('arrays.c', 'bridge.c', 'calls.c', 'classes.c', 'exceptions.c', 'objects.c',
  'references.c', 'strings.c', 'table.c')
