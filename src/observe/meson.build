vm_sources += files('births.c', 'breakpoints.c', 'callbacks.c', 'census.c', 'census_blocks.c', 'census_links.c',
  'census_owners.c', 'census_questions.c', 'checkpoint.c', 'class_facts.c', 'disassembly.c', 'dominators.c',
  'errands.c', 'escapes.c', 'filters.c', 'handlers.c', 'hooks.c', 'hprof.c', 'limits.c', 'marks.c', 'objects.c',
  'observer.c', 'placement.c', 'probe.c', 'stacks.c', 'steps.c', 'stores.c', 'tasks.c', 'tracked.c')
