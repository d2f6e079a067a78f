edge_sources += files('file.c', 'json.c', 'logger.c')
