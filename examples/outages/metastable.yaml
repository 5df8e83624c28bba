# yaml-language-server: $schema=../scenario.schema.json
#
# A laboratory outage. A look-aside cache loses a part of its entries. The misses slow each other down until the server
# ends them all at its timeout, so nothing is stored, and the failure outlasts its cause.
#   npx --no stampede run examples/outages/metastable.yaml
#
# Source: Huang and others, "Metastable Failures in the Wild", OSDI 2022, section 5.3. The figures are from the code of
#         that experiment, at https://github.com/lexiangh/Metastability
# Published: loads from 60 to 360 requests a second, 140,000 rows with Zipf's popularity, a loss at 15 s, and timeouts
#            of 1 s and 2 s.
# Ours: the cost of a query, the cores, the skew, the capacity, the share that is lost, and the length of the run.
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
  # What ends it: less load, until the cache has the popular keys again.
  less-load:
    events:
      - *loss
      - { at: 45s, do: change, set: { traffic: { readers: { max_rps: 80 } } } }
      - { at: 65s, do: change, set: { traffic: { readers: { max_rps: unlimited } } } }
  # Queries have twice as long to fill the cache. That raises the load that is safe, though not as far as this one.
  longer-timeout: { origin: { timeout: 2s } }
