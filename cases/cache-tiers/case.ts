import { z } from 'zod';
import { param, written } from '../../shared/model/case-params.ts';
import { scenarioCase } from '../../shared/model/scenario/scenario-case.ts';
import { localCache, sharedCache } from '../../shared/model/stages/cache/stage.ts';
import { duration, integer } from '../../shared/params/fields.ts';
import { sum } from '../../shared/stats/numbers.ts';

const params = z.object({
  replicas: integer('How many instances of the application there are.', 8, 1, 100),
  rps: param.rps(2000),
  writes: param.writes(0.005),
  arrivals: param.arrivals('poisson'),
  duration: param.duration('25s'),
  keys: param.keys(300),
  skew: param.skew(1),
  ttl: param.ttl('10s'),
  cost: param.cost(20, 'the average query'),
  pool: param.pool(50),
  cores: param.cores('unlimited'),
  hop: param.hop(),
  timeout: param.timeout('2s'),
  message_delay: duration('How long an invalidation takes to reach the other replicas.', '20ms', '0ms', '1m'),
  lost_invalidations: param.lostInvalidations(),
});

export const cacheTiers = scenarioCase({
  id: 'cache-tiers',
  title: 'Local, shared, or both',
  question: 'Should the cache live in each replica, on a server that they share, or in both?',
  params,
  presets: {},
  variants: {
    local: {
      summary: 'Each replica has a cache of its own, and is not told of writes made by the others.',
      patch: { shared_cache: null, app: { local_cache: { invalidation: null } } },
    },
    shared: { summary: 'All replicas use one cache over the network.', patch: { app: { local_cache: null } } },
    'two-level': {
      summary: 'A local cache in front of the shared one, with invalidation messages between the replicas.',
    },
  },
  metrics: {
    max_staleness_ms: 'The longest time for which a replica still returned a value after a newer one had been written.',
    cached_copies: 'Entries held at the end, over all tiers and replicas.',
    invalidation_messages: 'Messages sent to other replicas.',
  },
  headline: { mean_read_wait_ms: 'lower', max_staleness_ms: 'lower' },
  costs: { invalidation_messages: '{message} between replicas' },
  wording: {
    mean_read_wait_ms: ['a read took {} on average'],
    max_staleness_ms: ['outdated values were served for up to {}', 'no outdated value was served'],
  },
  scenario(params) {
    const { keys, skew, writes, replicas } = params;
    const ttl = written.time(params.ttl);
    const invalidation = { delay: written.time(params.message_delay), lost: params.lost_invalidations };
    return {
      duration: written.time(params.duration),
      start: 'cold',
      // Costs vary, so that a slow read can be overtaken by a quick write. The races that matter all start there.
      traffic: { users: { ...written.traffic(params), cost: { mean: written.time(params.cost) }, keys, skew, writes } },
      app: { replicas, local_cache: { ttl, coalesce: 'replica', invalidation } },
      shared_cache: { ttl, latency: written.time(params.hop), coalesce: 'fleet' },
      origin: { cores: written.limit(params.cores), pool: written.limit(params.pool) },
    };
  },
  reports: ['stale_reads', 'max_staleness_ms', 'mean_read_wait_ms', 'mean_write_wait_ms'],
  observer() {
    const counts = { messages: 0, invalidationSent: () => void counts.messages++ };
    return counts;
  },
  measure({ partOf }, _params, { messages }) {
    const servers = [localCache, sharedCache].flatMap((stage) => partOf(stage)?.storage.servers ?? []);
    return { cached_copies: sum(servers.map(({ size = 0 }) => size)), invalidation_messages: messages };
  },
});
