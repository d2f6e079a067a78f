llhttp = dependency('libllhttp', required: false)
if not llhttp.found()
  # Debian 12 has only the sources, in node-llhttp. Unless built strict, they take a bare CR and a space before a colon.
  if not import('fs').exists('/usr/share/llhttp/llhttp.c')
    error('llhttp is missing: install libllhttp-dev, or node-llhttp on Debian 12')
  endif
  llhttp_includes = include_directories('/usr/share/include/llhttp', is_system: true)
  llhttp = declare_dependency(
    include_directories: llhttp_includes,
    link_with: static_library(
      'llhttp',
      ['/usr/share/llhttp/api.c', '/usr/share/llhttp/http.c', '/usr/share/llhttp/llhttp.c'],
      c_args: ['-DLLHTTP_STRICT_MODE=1', '-w'],
      include_directories: llhttp_includes,
    ),
  )
endif

edge_dependencies += [llhttp, dependency('libcares'), dependency('libnghttp2', version: '>=1.52')]
edge_dependencies += [dependency('libbrotlidec'), dependency('libbrotlienc'), dependency('libzstd'), dependency('zlib')]
edge_dependencies += dependency('libisal')
edge_sources += files(
  'accounting.c',
  'app_files.c',
  'authority.c',
  'balancing.c',
  'body/changes.c',
  'body/coder.c',
  'body/coder_stage.c',
  'body/coding.c',
  'body/stage.c',
  'buffer.c',
  'cache_terms.c',
  'caching/caching.c',
  'caching/fill.c',
  'caching/invalidation.c',
  'caching/reading.c',
  'caching/search.c',
  'client.c',
  'connection.c',
  'exchange.c',
  'failure.c',
  'h1/body.c',
  'h1/head.c',
  'h1/relay.c',
  'h1/request.c',
  'h1/response.c',
  'h1/visitor.c',
  'h1/write.c',
  'h2/backlog.c',
  'h2/callbacks.c',
  'h2/guard.c',
  'h2/head.c',
  'h2/memory.c',
  'h2/relay.c',
  'h2/session.c',
  'h2/stream.c',
  'h2/visitor.c',
  'handshake.c',
  'health_check.c',
  'https.c',
  'injection.c',
  'message.c',
  'options.c',
  'origin/dial.c',
  'origin/dns_client.c',
  'origin/fetch.c',
  'origin/guard.c',
  'origin/names.c',
  'origin/pool.c',
  'origin/roots.c',
  'origin/route.c',
  'origin/session.c',
  'origin/trust.c',
  'page_parts.c',
  'pacer.c',
  'pages.c',
  'phases.c',
  'prefix.c',
  'proxy.c',
  'recoding.c',
  'redirect_loop.c',
  'screening.c',
  'screening_host.c',
  'service.c',
  'shift.c',
  'steering.c',
  'stream.c',
  'stream_tls.c',
  'tenant.c',
  'work_shares.c',
)
subdir('delivery')

transcript = files('../../tests/http/transcript.c')
foreach name : ['guard', 'limits', 'request', 'response']
  unit_tests += {'http-' + name: files('../../tests/http/test_' + name + '.c', '../../tests/http/expect.c') + transcript}
endforeach
foreach name : ['request', 'response']
  fuzzers += {'http-' + name: files('../../fuzz/http_' + name + '.c', '../../fuzz/http_message.c') + transcript}
endforeach

unit_tests += {'http-work-shares': files('../../tests/http/test_work_shares.c')}

h2_client = files('../../tests/http/h2_client.c')
unit_tests += {'http2': files('../../tests/http/test_h2.c') + h2_client}
fuzzers += {'http2': files('../../fuzz/http2.c') + h2_client}
