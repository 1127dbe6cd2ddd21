vm_sources += files('arena.c', 'error.c', 'pool.c', 'random.c', 'symbol.c', 'table.c', 'text.c')
