edge_sources += files(
  'cache.c',
  'certificate.c',
  'choice.c',
  'client_certificate.c',
  'hello.c',
  'negotiation.c',
  'policy.c',
  'server.c',
  'suites.c',
  'tickets.c',
)
