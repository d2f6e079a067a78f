edge_dependencies += [dependency('re2'), dependency('libmaxminddb')]
edge_sources += files(
  'pattern.cc',
)
edge_sources += files('credentials.c', 'masking.c')
