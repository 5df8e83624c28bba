# The benches' big scenario: 3.5 million requests through two caches. It stays as it is, so that figures can be compared.
title: A flush at the peak
duration: 5m

traffic:
  shoppers:
    rps: { 0s: 3000, 1m: 3000, 2m: 15000 } # level for a minute, rising for a minute, and then level again
    keys: 200000 # product pages
    skew: 1 # a few are very popular, and most are rarely seen
    cost: { p50: 20ms, p99: 200ms } # of the query behind a page
    timeout: 2s
    retry: { times: 2, backoff: immediate }
  # Carts cannot be cached, and use the same database.
  carts: { rps: 100, cacheable: false, cost: 10ms, timeout: 2s }

app:
  replicas: 12
  local_cache: { ttl: 5s, capacity: 10000 } # in each replica
shared_cache: { ttl: 10m, latency: 1ms }
origin: { pool: 40 }

events:
  - { at: 3m, do: flush, target: shared_cache }
  - { at: 4m, do: deploy, batch: 3, every: 10s } # each restarted replica has an empty local cache

variants:
  as-is: {}
  # Each replica has at most 100 calls at the database, and refuses the rest at once.
  capped: { app: { max_loads: 100 } }

expect:
  success_rate: ">= 99%"
  carts.p99_wait_ms: "<= 500"
