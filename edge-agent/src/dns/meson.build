edge_sources += files('answer.c', 'challenge.c', 'query.c', 'reply.c', 'resolve.c', 'targets.c', 'tcp.c', 'udp.c')
edge_sources += files('parking.c', 'proof.c', 'signing.c', 'waiting.c')
edge_sources += files('balanced.c', 'counts.c', 'demand.c')
