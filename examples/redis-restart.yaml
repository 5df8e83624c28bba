# yaml-language-server: $schema=scenario.schema.json
#
# A service whose database cannot handle the traffic without the cache. Redis restarts and comes back empty.
#   npx --no stampede run examples/redis-restart.yaml
title: Redis restarts
duration: 2m

traffic:
  readers:
    rps: 600
    keys: 4000
    skew: 0.8 # 0 would make all keys equally popular
    cost: 100ms
    timeout: 1s # the client gives up after this time, but its query keeps running
    retry: { times: 2, backoff: immediate }

app:
  replicas: 3
  pool: 5 # connections per replica; all 15 together serve 150 queries a second, against 600 requests a second
shared_cache: { ttl: 10m, latency: 1ms }
origin: { cores: 16, pool: 100 } # the replicas' 15 connections each get a core

events:
  - { at: 20s, do: crash, target: shared_cache, for: 2s }

# Each variant changes a few of the settings above. All variants run under the same traffic.
variants:
  as-is: {}
  no-retries: { traffic: { readers: { retry: null } } } # null removes a setting
  single-flight: { shared_cache: { coalesce: replica } }
  capped: { app: { max_loads: 40 } } # as many queries as 5 connections can finish within the timeout
