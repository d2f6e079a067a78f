protobuf_c = dependency('libprotobuf-c')

generated = custom_target(
  input: 'edge.proto',
  output: ['edge.pb-c.c', 'edge.pb-c.h'],
  command: [find_program('protoc'), '--proto_path=@CURRENT_SOURCE_DIR@', '--c_out=@OUTDIR@', '@INPUT@'],
)

contract = declare_dependency(
  link_with: static_library('contract', generated, c_args: '-Wno-missing-braces', dependencies: protobuf_c),
  sources: generated[1],
  dependencies: protobuf_c,
)
