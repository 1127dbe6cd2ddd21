vm_sources += files('allocate.c', 'collect.c', 'compact.c', 'limit.c', 'log.c', 'mark.c', 'minor.c', 'references.c',
  'sizing.c', 'spaces.c', 'stress.c', 'tlab.c', 'walk.c')
