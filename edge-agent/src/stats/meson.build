edge_sources += files('events.c', 'journal.c', 'records.c', 'shares.c', 'tallies.c')
