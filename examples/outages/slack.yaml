# yaml-language-server: $schema=../scenario.schema.json
#
# Slack, 22 February 2022. An upgrade replaced memcached nodes with empty ones, a quarter of the hosts at a time. At the
# daily peak, the misses ran an expensive query that timed out, so the cache could not fill again.
#   npx --no stampede run examples/outages/slack.yaml
#
# Source: "Slack's Incident on 2-22-22", by Laura Nolan and others.
#         https://slack.engineering/slacks-incident-on-2-22-22/
# Published: the upgrade in steps of 25%, whose earlier steps did no harm; the query timeouts; and the order of the
#            remedies, including the second overload when the rate limit was first raised.
# Assumed: every rate, size and time. The real outage lasted hours, and this one is shortened to minutes.
title: Slack, 2022
duration: 4m

traffic:
  # When a client starts (boots), it loads its conversations. Each cache miss queries every database shard.
  boots:
    rps: { 0s: 40, 50s: 40, 70s: 200 } # a quiet hour, and then the peak
    reads: 10
    keys: 10000
    skew: 0.3
    cost: 50ms
    timeout: 3s
    retry: { times: 2, backoff: full-jitter, base: 500ms, refusals: true }
  # Clients that are already running use the same database.
  messages: { rps: 200, cacheable: false, cost: 20ms, timeout: 3s }

app: { replicas: 10 }
shared_cache: { ttl: 1h, latency: 1ms, nodes: 8 }
origin: { cores: 16, pool: 1000, queue: 500, timeout: 1s }

events:
  - &quiet-step { at: 5s, do: flush, share: 25% }
  - &peak-step { at: 80s, do: flush, share: 25% }

# A variant's list of events replaces the one above, so each variant repeats the two flushes with YAML aliases.
variants:
  do-nothing: {}
  # The first attempt: a rate limit works, but is then raised too far in one step.
  throttle-then-open:
    events:
      - *quiet-step
      - *peak-step
      - &throttle { at: 110s, do: change, set: { traffic: { boots: { max_rps: 10 } } } }
      - { at: 130s, do: change, set: { traffic: { boots: { max_rps: 200 } } } }
  # The second attempt: the rate limit is raised in small steps.
  small-steps:
    events:
      - *quiet-step
      - *peak-step
      - *throttle
      - { at: 130s, do: change, set: { traffic: { boots: { max_rps: 50 } } } }
      - { at: 145s, do: change, set: { traffic: { boots: { max_rps: 100 } } } }
      - { at: 160s, do: change, set: { traffic: { boots: { max_rps: unlimited } } } }
  # The fix: the rate limit stays until the query is changed to read only the data that is missing from the cache.
  cheaper-query:
    events:
      - *quiet-step
      - *peak-step
      - *throttle
      - { at: 130s, do: change, set: { traffic: { boots: { cost: 15ms, max_rps: 100 } } } }
      - { at: 135s, do: change, set: { traffic: { boots: { max_rps: unlimited } } } }
