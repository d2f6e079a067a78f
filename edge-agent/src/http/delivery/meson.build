edge_sources += files(
  'compression.c',
  'delivery.c',
  'error_pages.c',
  'maintenance.c',
  'pseudo_ipv4.c',
  'upgrading.c',
  'variants.c',
)
