edge_sources += files('links.c', 'negotiation.c', 'stored.c')
