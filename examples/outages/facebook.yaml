# yaml-language-server: $schema=../scenario.schema.json
#
# Facebook's memcache. This is no single outage, but a standing load: writes kept deleting keys that were read all the
# time, and every reader that came before the key was filled again went to the database.
#   npx --no stampede run examples/outages/facebook.yaml --all
#
# Source: Nishtala and others, "Scaling Memcache at Facebook", NSDI 2013, section 3.2.1.
#         https://www.usenix.org/system/files/conference/nsdi13/nsdi13-final170_update.pdf
# Published: over a week, a set of such keys peaked at 17,000 queries a second without leases, and at 1,300 with them.
# Ours: every figure below. They decide the size of the fall, so the run shows its cause and does not confirm its size.
title: Facebook's leases
duration: 30s

traffic:
  hot-keys:
    rps: 10000
    keys: 20
    writes: 0.5% # each key is deleted 2.5 times a second
    cost: 20ms # so about ten readers of a key come during one query
    timeout: 1s

app: { replicas: 100 }
shared_cache: { latency: 0.5ms }
origin: { cores: 64 }

variants:
  do-nothing: {}
  # What ended it: the first reader to miss gets a lease, and the others wait briefly and look again.
  leases: { shared_cache: { coalesce: fleet } }
  # The paper's option for readers that can do with the old value.
  leases-and-stale: { shared_cache: { coalesce: fleet, on_write: stale } }
