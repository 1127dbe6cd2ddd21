vm_sources += files('class.c', 'event.c', 'known.c', 'ledger.c', 'log.c', 'object.c', 'queue.c', 'range.c',
  'roots.c', 'throw.c', 'vm.c')
