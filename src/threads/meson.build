vm_sources += files('clock.c', 'delays.c', 'fiber.c', 'idle.c', 'input.c', 'monitor.c', 'scheduler.c', 'thread.c', 'timers.c',
  'waiting.c')
