import { z } from 'zod';
import { defineCase, type Variant } from '../../shared/experiment/case.ts';
import { param, steadySize } from '../../shared/experiment/params.ts';
import { VersionedRows } from '../../shared/experiment/versioned-rows.ts';
import { cacheContext } from '../../shared/library/cache/context.ts';
import type { Read } from '../../shared/library/cache/reader.ts';
import { fixedTtl } from '../../shared/library/cache/ttl.ts';
import { MemoryStore } from '../../shared/library/stores/memory-store.ts';
import type { Store } from '../../shared/library/stores/store.ts';
import { after } from '../../shared/library/time/clock.ts';
import { below } from '../../shared/library/time/random.ts';
import { fixedLatency, remote } from '../../shared/model/remote.ts';
import { leased } from '../../shared/model/strategies.ts';
import { duration, integer } from '../../shared/params/fields.ts';
import { sum, times } from '../../shared/stats/numbers.ts';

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
  hop: param.hop(),
  timeout: param.timeout('2s'),
  message_delay: duration('How long an invalidation takes to reach the other replicas.', '20ms', '0ms', '1m'),
  lost_invalidations: param.lostInvalidations(),
});

const variants: Record<string, Variant & { local?: boolean; shared?: boolean }> = {
  local: { summary: 'Each replica has a cache of its own, and hears of no other write.', local: true },
  shared: { summary: 'All replicas use one cache over the network.', shared: true },
  'two-level': { summary: 'Local in front of shared, with invalidation messages.', local: true, shared: true },
};

export const cacheTiers = defineCase({
  id: 'cache-tiers',
  title: 'Local, shared, or both',
  question: 'Should the cache live in each replica, on a server that they share, or in both?',
  params,
  presets: {},
  variants,
  metrics: {
    max_staleness_ms: 'The longest that replicas disagreed: one still read a value after a newer was acknowledged.',
    cached_copies: 'Entries held at the end, over all tiers and replicas.',
    invalidation_messages: 'Messages sent to other replicas.',
  },
  headline: { mean_read_wait_ms: 'lower', max_staleness_ms: 'lower' },
  size(params) {
    const size = steadySize(params);
    // A write also sends a message to every replica.
    return { ...size, requests: size.requests * (1 + params.writes * params.replicas) };
  },

  async run(experiment, params, variant) {
    const { clock } = experiment;
    const rows = new VersionedRows(experiment, params);
    const memories: MemoryStore<number>[] = [];
    function tier(reach: (store: Store<number>) => Store<number>) {
      const memory = new MemoryStore<number>({ clock, maxEntries: params.keys });
      memories.push(memory);
      return leased(cacheContext({ clock, store: reach(memory), ttl: fixedTtl(params.ttl) }));
    }
    const shared = variant.shared ? tier((store) => remote(store, fixedLatency(clock, params.hop))) : undefined;
    const locals = variant.local ? times(params.replicas, () => tier((store) => store)) : [];

    const balancer = experiment.random('balancer');
    const losses = experiment.random('losses');
    const onShortcut = experiment.recorder.shortcutCounter();
    const fromOrigin = ({ key }: Read<number>) => rows.load(Number(key));
    const fromBehind = (read: Read<number>) => shared?.reader({ ...read, load: fromOrigin }) ?? fromOrigin(read);
    let messages = 0;

    const judged = await rows.play({
      read(id) {
        const read = { key: String(id), load: fromBehind, onShortcut };
        return locals[below(balancer, params.replicas)]?.reader(read) ?? fromBehind(read);
      },
      async write(id, version) {
        const writer = locals[below(balancer, params.replicas)];
        await rows.save(id, version);
        // The shared tier first, or a replica could refill itself with the old value from there.
        await shared?.invalidate(String(id));
        writer?.invalidate(String(id));
        for (const other of shared ? locals.filter((local) => local !== writer) : []) {
          messages++;
          if (losses() >= params.lost_invalidations)
            after(clock, params.message_delay, () => other.invalidate(String(id)));
        }
      },
    });
    return {
      ...judged,
      cached_copies: sum(memories.map((memory) => memory.entries().length)),
      invalidation_messages: messages,
    };
  },
});
