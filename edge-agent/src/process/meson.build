edge_sources += files('config.c', 'cpus.c',
  'farewell.c', 'roles.c', 'sandbox.c', 'sockets.c', 'supervisor.c')
edge_dependencies += dependency('libseccomp')
