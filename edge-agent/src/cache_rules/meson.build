edge_sources += files('check.c', 'decide.c', 'key_extra.c', 'key_target.c', 'policy.c')

fuzzers += {'cache-rules': files('../../fuzz/cache_rules.c') + rule_trees}
