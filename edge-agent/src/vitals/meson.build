edge_sources += files('crash_log.c', 'exporter.c', 'figures.c', 'metrics.c', 'report.c', 'scrape.c', 'symbols.c', 'trace.c')

unit_tests += {'vitals-crashes': files('../../tests/vitals/test_crashes.c')}
fuzzers += {'scrape': files('../../fuzz/scrape.c')}
