edge_sources += files()
