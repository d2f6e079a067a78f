edge_sources += files('body.c', 'form.c', 'json.c', 'multipart.c', 'parameters.c', 'xml.c')
edge_dependencies += dependency('expat', version: '>=2.4')

unit_tests += {'waf-body': files('../../../tests/waf/test_body.c')}
fuzzers += {'body': files('../../../fuzz/body.c', '../../../tests/support/sample.c')}
