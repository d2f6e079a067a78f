edge_sources += files('balancing.c', 'candidate.c', 'switches.c')
edge_sources += files('cache.c', 'check.c', 'digest.c', 'dnssec.c', 'format.c', 'lookup.c', 'memo.c', 'pins.c',
  'ports.c', 'roster.c', 'route.c', 'store.c', 'tables.c', 'tls.c')
edge_dependencies += [dependency('lmdb'), dependency('libcrypto', version: '>=3.0')]
configure_file(output: 'size.h', configuration: {'STORE_GIB': get_option('store_gib')})
