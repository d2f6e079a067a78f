edge_sources += files('entry.c', 'problem.c', 'request.c', 'service.c', 'tls.c', 'unpack.c', 'update.c', 'validate.c')
edge_dependencies += dependency('libssl', version: '>=3.0')
