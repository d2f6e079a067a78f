edge_sources += files('check.c', 'headers.c', 'policy.c', 'redirect.c', 'rewrite.c', 'stored.c', 'walk.c')

traffic_laws = rule_trees + files('../../tests/traffic/laws.c')
unit_tests += {'traffic': files('../../tests/traffic/test_traffic.c') + traffic_laws}
fuzzers += {'traffic': files('../../fuzz/traffic.c') + traffic_laws}
