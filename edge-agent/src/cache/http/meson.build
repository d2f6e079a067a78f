edge_sources += files(
  'conditions.c',
  'date.c',
  'directives.c',
  'extensions.c',
  'freshness.c',
  'heads.c',
  'record.c',
  'selector.c',
)
