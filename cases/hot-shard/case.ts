import { z } from 'zod';
import { defineCase, type Variant } from '../../shared/experiment/case.ts';
import { param, steadySize } from '../../shared/experiment/params.ts';
import { type Price, Shop } from '../../shared/experiment/shop.ts';
import { popularity } from '../../shared/experiment/traffic.ts';
import { type EntryRule, entryFor } from '../../shared/library/cache/context.ts';
import type { Read, Reader } from '../../shared/library/cache/reader.ts';
import { fixedTtl } from '../../shared/library/cache/ttl.ts';
import { MemoryStore } from '../../shared/library/stores/memory-store.ts';
import { below } from '../../shared/library/time/random.ts';
import { coalesced } from '../../shared/model/strategies.ts';
import { decimal, duration, integer } from '../../shared/params/fields.ts';
import { round, times } from '../../shared/stats/numbers.ts';
import { Cluster, copyOf } from './cluster.ts';

const HOT = 0;

const params = z.object({
  rps: param.rps(4000),
  hot: decimal('The share of requests that ask for the one hot key.', 0.4, 0, 1),
  arrivals: param.arrivals('poisson'),
  duration: param.duration('15s'),
  keys: param.keys(2000),
  nodes: integer('How many nodes the cache has.', 8, 1, 64),
  node_rps: integer('Commands a second that one node can serve.', 1250, 1, 1_000_000),
  replicas: integer('Under near-cache, how many instances of the application keep a copy.', 10, 1, 1000),
  near_ttl: duration('How long such a copy is valid.', '1s'),
  ttl: param.ttl('60s'),
  cost: param.cost(20),
  pool: param.pool('unlimited'),
  timeout: param.timeout('1s'),
});

const variants: Record<string, Variant & { onEveryNode?: boolean; near?: boolean }> = {
  hashed: { summary: 'Each key lives on the one node that its hash names.' },
  'replicated-key': { summary: 'The hot key has a copy on every node, and a read picks one.', onEveryNode: true },
  'near-cache': { summary: 'Each instance of the application keeps the hot key for a moment.', near: true },
};

export const hotShard = defineCase({
  id: 'hot-shard',
  title: 'One key melts one node',
  question: 'Why does a cache cluster with room to spare time out when one key gets popular?',
  params,
  presets: {},
  variants,
  metrics: {
    busiest_node_rps: 'Commands a second sent to the busiest node.',
    hot_key_copies: 'Copies of the hot key, all of which a write must reach or outwait.',
    max_near_age_ms: 'The oldest near copy that was served: how long a write could have gone unseen.',
  },
  headline: { busiest_node_rps: 'lower', success_rate: 'higher' },
  size: steadySize,

  async run(experiment, params, variant) {
    const { clock } = experiment;
    const shop = new Shop(experiment, params);
    const data = new MemoryStore<Price>({ clock, maxEntries: params.keys + params.nodes });
    const cluster = new Cluster(data, { clock, nodes: params.nodes, nodeRps: params.node_rps });
    const cache = shop.cache({ store: cluster, ttl: fixedTtl(params.ttl) });
    const fromCluster = coalesced(cache);
    const copies = variant.onEveryNode ? params.nodes : 1;

    const age = experiment.random('ages');
    for (let id = 0; id < params.keys; id++) shop.warm({ ...cache, store: data }, id, age() * params.ttl);
    for (let copy = 0; copy < copies; copy++)
      data.set(copyOf(String(HOT), copy), entryFor(cache, shop.catalogue.price(HOT)));

    let maxNearAgeMs = 0;
    const isFresh: EntryRule = (entry, now) => {
      if (now < entry.expiresAt) maxNearAgeMs = Math.max(maxNearAgeMs, now - entry.storedAt);
      return now < entry.expiresAt;
    };
    const nearReader = () => coalesced(shop.cache({ ttl: fixedTtl(params.near_ttl), isFresh }));
    const nearReaders = times(variant.near ? params.replicas : 0, nearReader);
    const pick = experiment.random('copies');
    const fromAnyCopy = (read: Read<Price>) =>
      fromCluster({ ...read, key: copyOf(read.key, below(pick, copies)), load: () => shop.price(HOT) });
    const hotReader: Reader<Price> = (read) =>
      nearReaders[below(pick, params.replicas)]?.({ ...read, load: fromAnyCopy }) ?? fromAnyCopy(read);
    const [getHot, getOther] = [shop.front(hotReader), shop.front(fromCluster)];

    const isHot = experiment.random('hot');
    const nextId = popularity(params.keys, 0, experiment.random('keys'));
    await experiment.play({
      schedule: experiment.schedule(params),
      serve: () => (isHot() < params.hot ? getHot(HOT) : getOther(nextId())),
    });

    const loads = cluster.nodes.map(({ commands }) => Math.round((commands * 1000) / params.duration));
    experiment.chart = {
      title: 'Commands a second at each node',
      bars: loads.map((value, node) => ({ label: `node ${node + 1}`, value })),
    };
    return {
      busiest_node_rps: Math.max(...loads),
      hot_key_copies: copies + nearReaders.length,
      max_near_age_ms: round(maxNearAgeMs),
    };
  },
});
