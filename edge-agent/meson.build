project(
  'selvedge-edge',
  ['c', 'cpp'],
  version: '0.1.0',
  license: 'Apache-2.0',
  meson_version: '>=1.0',
  default_options: ['c_std=c17', 'cpp_std=c++17', 'warning_level=2', 'b_pie=true'],
)

cc = meson.get_compiler('c')
embed = find_program('embed.py')
languages = ['c', 'cpp']

add_project_arguments(cc.get_supported_arguments('-Wmissing-prototypes', '-Wshadow', '-Wstrict-prototypes'), language: 'c')
add_project_arguments('-D_GLIBCXX_ASSERTIONS', language: 'cpp')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DSELVEDGE_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments(
    '-Wformat=2',
    '-Wvla',
    '-fcf-protection',
    '-fno-plt',
    '-fstack-clash-protection',
    '-fstack-protector-strong',
  ),
  language: languages,
)
add_project_link_arguments('-Wl,-z,relro,-z,now,--build-id', language: languages)
if get_option('b_sanitize') != 'none'
  add_project_arguments('-fno-sanitize-recover=all', language: languages)
elif get_option('optimization') != '0'
  add_project_arguments('-U_FORTIFY_SOURCE', '-D_FORTIFY_SOURCE=2', language: languages)
endif
# Not b_lto by default, which would also slow down the linking of every test.
if get_option('buildtype') == 'release' and cc.get_id() == 'gcc'
  add_project_arguments('-flto=auto', language: languages)
  add_project_link_arguments('-flto=auto', language: languages)
endif
if get_option('fuzzers')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: languages)
endif

subdir('proto')

# Each part adds to these. A test or fuzzer is a name and its sources.
edge_sources = []
edge_dependencies = [contract]
edge_includes = include_directories('.', 'src')
unit_tests = {}
fuzzers = {}

subdir('src/base')
subdir('src/store')
subdir('src/keys')
subdir('src/tls')
subdir('src/rules')
subdir('src/waf')
subdir('src/stats')
subdir('src/access_log')
subdir('src/vitals')
subdir('src/challenge')
subdir('src/firewall')
subdir('src/traffic')
subdir('src/cache_rules')
subdir('src/purge')
subdir('src/cache/storage')
subdir('src/cache/http')
subdir('src/balancing')
subdir('src/peers')
subdir('src/apps')
subdir('src/delivery')
subdir('bpf')
subdir('src/packet')
subdir('src/control')
subdir('src/dns')
subdir('src/floods')
subdir('src/hot')
subdir('src/handover')
subdir('src/process')
subdir('src/doctor')
subdir('src/join')
subdir('src/http')
subdir('src/spectrum')
subdir('tests')

edge = declare_dependency(
  link_with: static_library('edge', edge_sources, include_directories: edge_includes, dependencies: edge_dependencies),
  include_directories: edge_includes,
  dependencies: edge_dependencies,
)

executable('selvedge-edge', 'src/main.c', dependencies: edge, install: true)

if get_option('tests') or get_option('fuzzers')
  cmocka = dependency('cmocka')
  fs = import('fs')
endif

programs = []
foreach name, sources : get_option('tests') ? unit_tests : {}
  programs += {'name': name, 'sources': sources, 'is_fuzzer': false}
endforeach
foreach name, sources : get_option('fuzzers') ? fuzzers : {}
  programs += {'name': name, 'sources': sources, 'is_fuzzer': true}
endforeach

# Many programs share their supporting sources, and each is compiled only once.
compiled = {}
foreach program : programs
  objects = []
  foreach source : program['sources']
    key = fs.name(fs.parent(source)) + '-' + fs.stem(source)
    if key not in compiled
      library = static_library(key, source, dependencies: [edge, cmocka], build_by_default: false)
      compiled += {key: library.extract_objects(source)}
    endif
    objects += compiled[key]
  endforeach

  name = program['name']
  if program['is_fuzzer']
    fuzzer = executable('fuzz-' + name, objects: objects, dependencies: edge, link_args: '-fsanitize=fuzzer')
    # After a finding libFuzzer would exit with 77, which Meson takes for a skipped test.
    arguments = ['-seed=1', '-max_total_time=1', '-error_exitcode=1']
    test('fuzz-' + name, fuzzer, args: arguments, suite: 'fuzz', timeout: 120)
  else
    test(name, executable('test-' + name, objects: objects, dependencies: [edge, cmocka]), suite: 'unit', timeout: 120)
  endif
endforeach
