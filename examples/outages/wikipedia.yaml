# yaml-language-server: $schema=../scenario.schema.json
#
# Wikipedia, 25 June 2009. When Michael Jackson died, his article was heavily read and edited. Each edit invalidated the
# rendered page. Every reader then started a separate parse, which used up the CPU that all other pages needed.
#   npx --no stampede run examples/outages/wikipedia.yaml
#
# Source: Wikimedia, "Michael Jackson effect". https://wikitech.wikimedia.org/wiki/Michael_Jackson_effect
# Published: a million views in the busiest hour, which is 278 a second; parses of 30 s and more for such an article;
#            and the purge of the CDN after each edit.
# Assumed: the rate of edits, the other traffic, the timeouts, the TTLs and every size.
title: Wikipedia, 2009
duration: 10m

traffic:
  article:
    rps: 278
    writes: 0.006% # about one edit a minute
    cost: 30s # the time to parse the article
    timeout: 1m
  other-pages: { rps: 300, cacheable: false, cost: 200ms, timeout: 10s }

edge_cache: { ttl: 30s, locations: 4, invalidation: { delay: 100ms } }
app: { replicas: 50 }
shared_cache: { latency: 1ms } # the rendered pages
origin: { cores: 400, pool: 2000 } # here the origin is the CPU of the servers that parse

variants:
  do-nothing: {}
  # A partial fix: readers share one parse, but must wait for it.
  one-parse: { shared_cache: { coalesce: fleet } }
  # The fix, which became PoolCounter: run one parse at a time, and serve the old page until it finishes.
  serve-the-old-page: { shared_cache: { on_write: stale } }
