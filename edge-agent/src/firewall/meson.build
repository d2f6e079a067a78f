edge_sources += files('access.c')
edge_sources += files('counters.c')
