vm_sources += files('adaptive.c', 'allocate.c', 'collect.c', 'compact.c', 'fates.c', 'free_list.c', 'limit.c',
  'log.c', 'mark.c', 'minor.c', 'references.c', 'sizing.c', 'spaces.c', 'stress.c', 'tags.c',
  'tlab.c', 'walk.c')
