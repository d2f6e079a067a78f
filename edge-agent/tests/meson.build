support = files('support/asking.c', 'support/sample.c', 'support/sample_tls.c')
signing = files('support/sample_dnssec.c') + support
judging = files('firewall/judging_laws.c', 'firewall/sample_trial.c') + support
normalizing = files('firewall/normal_laws.c') + support
balanced = files('balancing/samples.c')
rewriting = files('apps/laws.c') + support

unit_tests += {
  'apps-rewriter': files('apps/test_rewriter.c') + rewriting,
  'balancing': files('balancing/test_balancing.c') + balanced + signing,
  'base-loop': files('base/test_loop.c'),
  'base-memory': files('base/test_memory.c'),
  'base-text': files('base/test_text.c'),
  'cache-http': files('cache/test_http.c'),
  'challenge-keys': files('challenge/test_keys.c') + support,
  'challenge-spent': files('challenge/test_spent.c'),
  'dns-answer': files('dns/test_answer.c') + support,
  'firewall-counters': files('firewall/test_counters.c'),
  'firewall-judge': files('firewall/test_judge.c') + judging,
  'firewall-normalize': files('firewall/test_normalize.c') + normalizing,
  'floods-cookies': files('floods/test_cookies.c') + support,
  'floods-limits': files('floods/test_limits.c') + support,
  'hot-keeper': files('hot/test_keeper.c') + signing,
  'keys-holder': files('keys/test_holder.c') + support,
  'keys-seeds': files('keys/test_seeds.c') + support,
  'keys-set-signing': files('keys/test_set_signing.c') + signing,
  'process-sandbox': files('process/test_sandbox.c'),
  'store-cache': files('store/test_cache.c') + support,
  'store-lookup': files('store/test_lookup.c') + support,
  'store-pins': files('store/test_pins.c') + support,
  'store-upgrade': files('store/test_upgrade.c') + support,
  'tls-hello': files('tls/test_hello.c'),
}

fuzzers += {
  'addresses': files('../fuzz/addresses.c') + support,
  'decoding': files('../fuzz/decoding.c') + support,
  'dns-cookies': files('../fuzz/dns_cookies.c') + support,
  'handover': files('../fuzz/handover.c') + support,
  'small-files': files('../fuzz/small_files.c') + support,
  'cache-http': files('../fuzz/cache_http.c') + support,
  'balancing': files('../fuzz/balancing.c') + balanced + support,
  'challenge': files('../fuzz/challenge.c') + support,
  'dns-query': files('../fuzz/dns_query.c') + signing,
  'firewall': files('../fuzz/firewall.c') + judging,
  'key-batch': files('../fuzz/key_batch.c') + signing,
  'normalize': files('../fuzz/normalize.c') + normalizing,
  'links': files('../fuzz/links.c') + support,
  'page-head': files('../fuzz/page_head.c') + support,
  'peers': files('../fuzz/peers.c') + support,
  'rewriter': files('../fuzz/rewriter.c') + rewriting,
  'tls-hello': files('../fuzz/tls_hello.c') + support,
  'update': files('../fuzz/update.c') + signing,
}
