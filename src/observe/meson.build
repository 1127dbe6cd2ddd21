vm_sources += files('breakpoints.c', 'callbacks.c', 'checkpoint.c', 'class_facts.c', 'errands.c', 'filters.c', 'hooks.c', 'limits.c',
                    'marks.c', 'objects.c', 'hprof.c', 'observer.c', 'placement.c', 'probe.c', 'stacks.c', 'steps.c', 'tasks.c', 'tracked.c')
