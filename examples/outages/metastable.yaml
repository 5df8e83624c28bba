# yaml-language-server: $schema=../scenario.schema.json
#
# An outage from a research experiment. A look-aside cache loses some of its entries. The resulting queries slow each
# other down until they all time out. Nothing is cached again, so the failure continues after its cause has gone.
#   npx --no stampede run examples/outages/metastable.yaml
#
# Source: Huang and others, "Metastable Failures in the Wild", OSDI 2022, section 5.3. The figures are from the code of
#         that experiment, at https://github.com/lexiangh/Metastability
# Published: loads from 60 to 360 requests a second, 140,000 rows with Zipf popularity, a cache loss at 15 s, and
#            timeouts of 1 s and 2 s.
# Assumed: the cost of a query, the cores, the skew, the capacity, the share that is lost, and the length of the run.
title: A metastable look-aside cache
duration: 2m

traffic:
  readers: { rps: 240, keys: 140000, skew: 1, cost: 40ms }

shared_cache: { capacity: 30000 }
origin: { cores: 4, timeout: 1s }

events:
  - &loss { at: 15s, do: flush, share: 80% }

variants:
  do-nothing: {}
  # The fix: limit the request rate until the popular keys are cached again.
  less-load:
    events:
      - *loss
      - { at: 45s, do: change, set: { traffic: { readers: { max_rps: 80 } } } }
      - { at: 65s, do: change, set: { traffic: { readers: { max_rps: unlimited } } } }
  # Queries get twice as long to finish. The system can then recover at a higher load, but not at 240 requests a second.
  longer-timeout: { origin: { timeout: 2s } }
