libbpf = dependency('libbpf', version: '>=1.1')
# Where Debian keeps the headers that differ between architectures.
multiarch = meson.get_external_property('sys_root', '') + '/usr/include' / host_machine.cpu_family() + '-linux-gnu'

xdp_object = custom_target(
  input: 'xdp.c',
  output: 'xdp.o',
  depfile: 'xdp.d',
  command: [
    find_program('clang'),
    ['-target', 'bpf', '-mcpu=v3', '-std=gnu17', '-ffreestanding', '-O2', '-Wall', '-Wextra', '-Wshadow'],
    host_machine.cpu_family() == 'x86_64' ? ['-DLOADS_KEEP_THEIR_ORDER'] : [],
    get_option('werror') ? ['-Werror'] : [],
    # Maps are described by their debugging information.
    ['-g', '-fdebug-compilation-dir=.'],
    ['-I', '@SOURCE_ROOT@', '-I', libbpf.get_variable('includedir'), '-idirafter', multiarch],
    ['-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
  ],
)

edge_sources += custom_target(
  input: xdp_object,
  output: 'xdp_object.c',
  command: [embed, 'xdp_object', '@INPUT@', '@OUTPUT@'],
)
edge_dependencies += libbpf
