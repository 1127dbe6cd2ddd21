vm_sources += files('adaptive.c', 'allocate.c', 'collect.c', 'compact.c', 'limit.c', 'free_list.c', 'log.c',
  'mark.c', 'minor.c', 'references.c', 'sizing.c', 'spaces.c', 'stress.c', 'tlab.c', 'walk.c')
