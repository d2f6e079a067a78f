edge_sources += files('events.c', 'journal.c', 'records.c', 'shares.c', 'tallies.c')

unit_tests += {
  'rules-masking': files('../../tests/rules/test_masking.c'),
  'stats-recorder': files('../../tests/stats/test_recorder.c'),
}
fuzzers += {'journal': files('../../fuzz/journal.c')}
