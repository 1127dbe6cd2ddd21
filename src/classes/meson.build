vm_sources += files('access.c', 'bootstrap.c', 'constraints.c', 'define.c', 'describe.c', 'initialise.c',
  'layout.c', 'link.c', 'load.c', 'loader.c', 'members.c', 'metaspace.c', 'modules.c', 'origin.c', 'resolve.c',
  'saved_errors.c', 'select.c', 'shape.c', 'strings.c', 'vtable.c')
