edge_dependencies += cc.find_library('m')
edge_sources += files(
  'addresses.c',
  'affinity.c',
  'balance.c',
  'checks.c',
  'draw.c',
  'findings.c',
  'health.c',
  'loads.c',
  'pools.c',
  'probe.c',
  'prober.c',
  'report.c',
  'tour.c',
)
