edge_sources += files('address.c', 'arena.c', 'bytes.c', 'domain.c', 'listener.c', 'log.c', 'loop.c')
