edge_sources += files(
  'access.c',
  'access_rules.c',
  'check.c',
  'fault.c',
  'judge.c',
  'managed.c',
  'normalize.c',
  'policy.c',
  'rate_limits.c',
  'security_level.c',
  'stored.c',
  'trial.c',
  'trial_entries.c',
  'trial_visit.c',
  'verdicts.c',
)
edge_sources += files('counters.c')
