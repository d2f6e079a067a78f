edge_sources += files('address.c', 'arena.c', 'bytes.c', 'certificate.c', 'domain.c', 'listener.c', 'log.c', 'loop.c', 'random.c', 'table.c',
  'unpack.c')
