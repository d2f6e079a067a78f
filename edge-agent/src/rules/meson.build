edge_dependencies += [dependency('re2'), dependency('libmaxminddb')]
edge_sources += files(
  'clues.c',
  'collections.c',
  'compare.c',
  'evaluate.c',
  'explain.c',
  'facts.c',
  'fields.c',
  'functions.c',
  'geo.c',
  'json_lookup.c',
  'list.c',
  'loader.c',
  'members.c',
  'pattern.cc',
  'program.c',
  'ranges.c',
  'readers.c',
  'redirect_list.c',
  'regex.c',
  'replacement.c',
  'shortlist.c',
  'sieve.c',
  'texts.c',
  'timed_hmac.c',
  'types.c',
  'wildcard.c',
)
edge_sources += files('credentials.c', 'masking.c')

rule_trees = files('../../tests/rules/trees.c', '../../tests/support/sample.c', '../../tests/support/sample_tls.c')
rule_promises = rule_trees + files('../../tests/rules/invention.c', '../../tests/rules/promises.c')
unit_tests += {
  'rules-loader': files('../../tests/rules/test_loader.c') + rule_trees,
  'rules-shortcuts': files('../../tests/rules/test_shortcuts.c') + rule_promises,
  'rules-work': files('../../tests/rules/test_work.c') + rule_trees,
}
fuzzers += {'rules': files('../../fuzz/rules.c') + rule_promises}
