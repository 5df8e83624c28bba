# yaml-language-server: $schema=../scenario.schema.json
#
# Facebook's memcache. This models a constant load, not a single outage. Writes kept deleting heavily read keys, and
# every reader that arrived before a key was cached again queried the database.
#   npx --no stampede run examples/outages/facebook.yaml --all
#
# Source: Nishtala and others, "Scaling Memcache at Facebook", NSDI 2013, section 3.2.1.
#         https://www.usenix.org/system/files/conference/nsdi13/nsdi13-final170_update.pdf
# Published: over a week, a set of such keys peaked at 17,000 queries a second without leases, and at 1,300 with them.
# Assumed: every figure below. The run shows why leases reduce the queries, but cannot confirm by how much.
title: Facebook's leases
duration: 30s

traffic:
  hot-keys:
    rps: 10000
    keys: 20
    writes: 0.5% # each key is deleted 2.5 times a second
    cost: 20ms # about ten more readers ask for the key while one query runs
    timeout: 1s

app: { replicas: 100 }
shared_cache: { latency: 0.5ms }
origin: { cores: 64 }

variants:
  do-nothing: {}
  # The fix: the first reader to miss gets a lease. The others wait briefly and then read the cache again.
  leases: { shared_cache: { coalesce: fleet } }
  # The paper's option for readers that can accept a stale value.
  leases-and-stale: { shared_cache: { coalesce: fleet, on_write: stale } }
