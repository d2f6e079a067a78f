edge_sources += files('channel.c', 'estate.c', 'herald.c', 'incumbent.c', 'links.c', 'message.c', 'seats.c', 'successor.c')
