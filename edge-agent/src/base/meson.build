edge_sources += files('address.c', 'arena.c', 'bytes.c', 'listener.c', 'log.c', 'loop.c')
