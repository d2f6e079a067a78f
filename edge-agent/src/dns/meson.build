edge_sources += files('answer.c', 'query.c', 'reply.c', 'resolve.c', 'tcp.c', 'udp.c')
