# Debian has libinjection only inside libmodsecurity. From the static archive the linker takes those objects alone.
libinjection = cc.find_library('modsecurity', static: true, required: false)
if not libinjection.found() or not cc.has_function('libinjection_sqli', dependencies: libinjection)
  error('libinjection is missing. It comes in libmodsecurity.a: install libmodsecurity-dev.')
endif
edge_dependencies += [libinjection, dependency('libpcre2-8')]

edge_sources += files(
  'backtracker.c',
  'chain.c',
  'clauses.c',
  'collections.c',
  'comparison.c',
  'dialect.c',
  'escapes.c',
  'injection.c',
  'inspect.c',
  'inspection.c',
  'loader.c',
  'matcher.c',
  'outline.c',
  'phrases.c',
  'plan.c',
  'prefilter.c',
  'report.c',
  'selector.c',
  'set.c',
  'sieve.c',
  'symbols.c',
  'transform.c',
  'work.c',
)

subdir('body')

waf_sets = files('../../tests/waf/sets.c', '../../tests/support/sample.c')
waf_promises = waf_sets + files(
  '../../tests/waf/invented_sets.c',
  '../../tests/waf/invented_texts.c',
  '../../tests/waf/promises.c',
)
unit_tests += {
  'waf-inspecting': files('../../tests/waf/test_inspecting.c') + waf_sets,
  'waf-loading': files('../../tests/waf/test_loading.c') + waf_sets,
  'waf-shortcuts': files('../../tests/waf/test_shortcuts.c') + waf_promises,
  'waf-values': files('../../tests/waf/test_values.c') + waf_sets,
}
fuzzers += {
  'managed-set': files('../../fuzz/managed_set.c') + waf_promises,
  'managed-values': files('../../fuzz/managed_values.c') + waf_promises,
}
