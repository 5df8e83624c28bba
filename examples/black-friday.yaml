# yaml-language-server: $schema=scenario.schema.json
#
# A shop on its busiest day. Traffic grows fourfold, and at the peak one of the four Redis shards is lost.
#   npx --no stampede run examples/black-friday.yaml
title: Black Friday
duration: 3m

traffic:
  # Visitors who are not signed in all get the same pages, so the CDN can cache them.
  visitors:
    rps: { 0s: 1000, 20s: 1000, 1m: 4000 } # steady for 20 s, rises until 1m, then steady again
    keys: 50000 # products
    skew: 1 # a few are very popular, and most are rarely seen
    reads: 6 # a page shows its own product and five others
    cost: 10ms # the query time for one product
    timeout: 2s
    retry: { times: 1 } # people reload
  # The phone app's pages are personal, so they bypass the CDN. The app also retries rejected requests (503).
  phones:
    rps: { 0s: 100, 20s: 100, 1m: 400 }
    keys: 20000
    skew: 0.8
    reads: 3
    skip_edge: true
    cost: 10ms
    timeout: 2s
    retry: { times: 2, backoff: full-jitter, base: 200ms, refusals: true }
  # Orders cannot be cached, and use the same workers and the same database.
  orders: { rps: 50, cacheable: false, priority: true, cost: 20ms, timeout: 2s }

edge_cache: { ttl: 30s, locations: 8, coalesce: location }
app: { replicas: 12, workers: 32, pool: 10 } # each replica has 32 threads and 10 connections
shared_cache: { ttl: 30m, latency: 1ms, nodes: 4 }
origin: { cores: 16 }

events:
  - { at: 90s, do: crash, target: shared_cache, share: 25%, for: 20s } # the shard restarts empty

variants:
  as-is: {}
  # Each replica caches products in memory for 10 s, so fewer reads of popular products reach the database.
  local-cache: { app: { local_cache: { ttl: 10s, coalesce: replica } } }
  # A connection pooler queues the queries. Once 50 are waiting, it rejects everything except orders.
  orders-first: { origin: { pool: 16, queue: 100, reserve: { from: 50 } } }
  # A warm standby for the shard takes over after 3 s.
  failover:
    shared_cache: { standby: true }
    events:
      - { at: 90s, do: crash, target: shared_cache, share: 25%, for: 3s }

expect:
  worst_minute_success_rate: ">= 99%"
  orders.worst_minute_success_rate: ">= 99.9%"
