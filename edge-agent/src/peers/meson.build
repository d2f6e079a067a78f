edge_sources += files('call.c', 'health.c', 'lookout.c', 'standing.c', 'verdicts.c')
