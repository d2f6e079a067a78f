edge_sources += files('cast.c', 'children.c')
edge_sources += files('cache_role.c', 'config.c', 'cpus.c', 'crashes.c', 'resources.c', 'farewell.c', 'logger_role.c',
  'overflows.c', 'roles.c', 'sandbox.c', 'shared.c', 'sockets.c', 'steering.c', 'supervisor.c', 'try.c')
edge_sources += files('cues.c', 'retirement.c', 'takeover.c')
edge_dependencies += dependency('libseccomp')
