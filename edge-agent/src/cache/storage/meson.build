edge_sources += files('catalog.c', 'disk.c', 'file.c', 'filling.c', 'index.c', 'news.c', 'pages.c', 'reading.c', 'recovery.c',
  'region.c', 'transfers.c')

cache_rig = files('../../../tests/cache/rig.c')
unit_tests += {
  'cache-disk': files('../../../tests/cache/test_disk.c') + cache_rig,
  'cache-kills': files('../../../tests/cache/test_kills.c') + cache_rig,
  'cache-memory': files('../../../tests/cache/test_memory.c') + cache_rig,
}
fuzzers += {'cache-file': files('../../../fuzz/cache_file.c') + cache_rig}
