vm_sources += files('array_copy.c', 'assertions.c', 'blocking.c', 'callers.c', 'heap_dump.c', 'java_thread.c',
  'management.c', 'memory.c', 'memory_beans.c', 'notifications.c', 'option_beans.c', 'perf.c', 'runtime.c',
  'sharing.c', 'signals.c', 'stack_walker.c', 'system.c', 'thread_beans.c', 'thread_dump.c', 'throwable.c',
  'backtrace.c')
