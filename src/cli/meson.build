cli_sources = files('main.c', 'terminal.c')
