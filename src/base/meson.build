vm_sources += files('arena.c', 'error.c', 'files.c', 'lazy_zip.c', 'pool.c', 'random.c', 'symbol.c', 'table.c', 'text.c')
