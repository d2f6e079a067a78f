edge_sources += files('cache_role.c', 'config.c', 'cpus.c',
  'farewell.c', 'overflows.c', 'roles.c', 'sandbox.c', 'shared.c', 'sockets.c', 'steering.c', 'supervisor.c', 'try.c')
edge_dependencies += dependency('libseccomp')
