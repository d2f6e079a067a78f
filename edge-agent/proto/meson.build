protobuf_c = dependency('libprotobuf-c')

# One target for all, since a header includes those of the files that it imports.
names = [
  'analytics', 'apps', 'balancing',
  'cache', 'delivery', 'dnssec', 'edge', 'events', 'firewall', 'floods', 'managed', 'packet', 'packet_report', 'rules',
  'roster', 'spectrum', 'switches', 'traffic', 'trial', 'vitals',
]
inputs = []
sources = []
headers = []
foreach name : names
  inputs += name + '.proto'
  sources += name + '.pb-c.c'
  headers += name + '.pb-c.h'
endforeach

generated = custom_target(
  input: inputs,
  output: headers + sources,
  command: [find_program('protoc'), '--proto_path=@CURRENT_SOURCE_DIR@', '--c_out=@OUTDIR@', '@INPUT@'],
)

generated_headers = []
foreach i : range(names.length())
  generated_headers += generated[i]
endforeach

contract = declare_dependency(
  link_with: static_library('contract', generated, c_args: '-Wno-missing-braces', dependencies: protobuf_c),
  sources: generated_headers,
  dependencies: protobuf_c,
)
