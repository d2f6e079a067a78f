edge_sources += files('lineage.c', 'marks.c', 'subjects.c')
