edge_sources += files(
  'events.c',
  'journal.c',
  'lines.c',
  'meter.c',
  'privacy.c',
  'records.c',
  'shares.c',
  'tail.c',
  'tallies.c',
  'tops.c',
  'usage.c',
  'watches.c',
)

unit_tests += {
  'rules-masking': files('../../tests/rules/test_masking.c'),
  'stats-meter': files('../../tests/stats/test_meter.c'),
  'stats-recorder': files('../../tests/stats/test_recorder.c'),
}
fuzzers += {'journal': files('../../fuzz/journal.c')}
