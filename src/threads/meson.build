vm_sources += files('clock.c', 'fiber.c', 'idle.c', 'input.c', 'monitor.c', 'scheduler.c', 'thread.c', 'timers.c',
  'waiting.c')
