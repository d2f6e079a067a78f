edge_sources += files('answer.c', 'client.c', 'files.c', 'join.c', 'key.c', 'options.c', 'settings.c')
fuzzers += {'join-answer': files('../../fuzz/join_answer.c')}
