edge_sources += files(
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
