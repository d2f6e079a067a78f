edge_sources += files('access.c')
