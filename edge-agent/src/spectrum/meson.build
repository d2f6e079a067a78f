edge_sources += files(
  'application.c',
  'datagrams.c',
  'flows.c',
  'lane.c',
  'options.c',
  'preface.c',
  'relay.c',
  'service.c',
  'session.c',
)
