edge_sources += files('answer.c', 'challenge.c', 'query.c', 'reply.c', 'resolve.c', 'targets.c', 'tcp.c', 'udp.c')
