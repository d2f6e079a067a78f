edge_sources += files(
  'calls.c',
  'challenge_keys.c',
  'holder.c',
  'key_cache.c',
  'keyring.c',
  'pause.c',
  'private_key.c',
  'protocol.c',
  'remote.c',
  'seeds.c',
  'tickets.c',
)
