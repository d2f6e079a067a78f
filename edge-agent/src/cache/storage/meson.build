edge_sources += files('catalog.c', 'disk.c', 'file.c', 'filling.c', 'index.c', 'news.c', 'pages.c', 'reading.c', 'recovery.c',
  'region.c', 'transfers.c')
