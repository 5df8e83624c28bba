import { z } from 'zod';
import type { Entry } from '../../shared/library/stores/store.ts';
import { param, written } from '../../shared/model/case-params.ts';
import { scenarioCase } from '../../shared/model/scenario/scenario-case.ts';
import { localCache, sharedCache } from '../../shared/model/stages/cache/stage.ts';
import { flowOf } from '../../shared/model/system/metrics.ts';
import { decimal, duration, integer } from '../../shared/params/fields.ts';
import { round } from '../../shared/stats/numbers.ts';

const params = z.object({
  rps: param.rps(4000),
  hot: decimal('The share of requests that ask for the one hot key.', 0.4, 0, 1),
  arrivals: param.arrivals('poisson'),
  duration: param.duration('15s'),
  keys: param.keys(2000),
  nodes: integer('How many nodes the cache has.', 8, 1, 64),
  node_rps: integer('Commands a second that one node can serve.', 1250, 1, 1_000_000),
  replicas: integer('How many instances of the application there are.', 10, 1, 1000),
  near_ttl: duration('For the variant near-cache, how long an instance keeps its copy of the hot key.', '1s'),
  ttl: param.ttl('60s'),
  cost: param.cost(20),
  pool: param.pool('unlimited'),
  cores: param.cores('unlimited'),
  timeout: param.timeout('1s'),
});

export const hotShard = scenarioCase({
  id: 'hot-shard',
  title: 'One key melts one node',
  question: 'Why does a cache cluster with room to spare time out when one key gets popular?',
  params,
  presets: {},
  variants: {
    hashed: { summary: 'Each key lives on the one node that its hash names.' },
    'replicated-key': {
      summary: 'The hot key has a copy on every node, and a read picks one.',
      patch: ({ nodes }) => ({ traffic: { hot: { copies: nodes } } }),
    },
    'near-cache': {
      summary: 'Each instance of the application keeps the hot key for a moment.',
      patch: ({ near_ttl }) => ({
        app: { local_cache: { ttl: written.time(near_ttl), coalesce: 'replica' } },
        traffic: { others: { skip_local: true } },
      }),
    },
  },
  metrics: {
    busiest_node_rps: 'Commands a second sent to the busiest node.',
    hot_key_copies: 'Copies of the hot key. After a write, each must be invalidated or expire.',
    max_near_age_ms:
      'The age of the oldest local copy that was served, which is how long a write could have gone unseen.',
  },
  headline: { busiest_node_rps: 'lower', success_rate: 'higher' },
  wording: { busiest_node_rps: ['the busiest node got {command} a second'] },
  costs: { max_near_age_ms: 'answers up to {} old' },
  scenario(params) {
    const { rps, hot, keys, replicas, nodes, node_rps } = params;
    const part = (share: number) => written.traffic({ ...params, rps: round(rps * share, 6) });
    return {
      duration: written.time(params.duration),
      // The hot key never expires here: what happens when it does is another case.
      traffic: { hot: { ...part(hot), ttl: 'unlimited' }, others: { ...part(1 - hot), keys } },
      app: { replicas },
      shared_cache: { ttl: written.time(params.ttl), coalesce: 'replica', nodes, node_rps },
      origin: { cores: written.limit(params.cores), pool: written.limit(params.pool) },
    };
  },
  observer: ({ clock }) => ({
    oldestNearCopyMs: 0,
    entryServedFresh(cache: string, { storedAt }: Entry<unknown>) {
      if (cache === localCache.name) this.oldestNearCopyMs = Math.max(this.oldestNearCopyMs, clock.now() - storedAt);
    },
  }),
  measure(system, { duration, replicas }, { oldestNearCopyMs }) {
    const commands = system.partOf(sharedCache)?.storage.servers[0]?.commands ?? [];
    const loads = commands.map((count) => Math.round((count * 1000) / duration));
    system.experiment.chart = {
      title: 'Commands a second at each node',
      bars: loads.map((value, node) => ({ label: `node ${node + 1}`, value })),
    };
    return {
      busiest_node_rps: Math.max(...loads),
      hot_key_copies: flowOf(system, 'hot').settings.copies + (system.partOf(localCache) ? replicas : 0),
      max_near_age_ms: round(oldestNearCopyMs),
    };
  },
});
