edge_sources += files('check.c', 'digest.c', 'format.c', 'lookup.c', 'memo.c', 'route.c', 'store.c', 'tls.c')
edge_dependencies += [dependency('lmdb'), dependency('libcrypto', version: '>=3.0')]
