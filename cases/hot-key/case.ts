import { z } from 'zod';
import { defineCase, type Variant } from '../../shared/experiment/case.ts';
import { param, steadySize } from '../../shared/experiment/params.ts';
import { type LoadPrice, type Price, Shop, unexpected } from '../../shared/experiment/shop.ts';
import type { CacheContext } from '../../shared/library/cache/context.ts';
import type { Reader } from '../../shared/library/cache/reader.ts';
import { refreshAhead } from '../../shared/library/cache/refresh-ahead.ts';
import { fixedTtl } from '../../shared/library/cache/ttl.ts';
import { xfetch } from '../../shared/library/cache/xfetch.ts';
import type { Random } from '../../shared/library/time/random.ts';
import {
  coalesced,
  coalescedServingStale,
  locked,
  lockedWithoutRecheck,
  naive,
} from '../../shared/model/strategies.ts';
import { decimal } from '../../shared/params/fields.ts';
import { Rounds } from './rounds.ts';

const HOT = 0;

const params = z.object({
  rps: param.rps(500),
  arrivals: param.arrivals('even'),
  duration: param.duration('25s'),
  ttl: param.ttl('10s'),
  cost: param.cost(400),
  pool: param.pool('unlimited'),
  timeout: param.timeout('5s'),
  soft_fraction: param.softFraction(),
  beta: decimal('How early xfetch recomputes.', 1, 0.1, 100),
});

interface Defence extends Variant {
  softTtl?: boolean;
  reader(cache: CacheContext<Price>, kit: z.output<typeof params> & { load: LoadPrice; random: Random }): Reader<Price>;
}

const variants: Record<string, Defence> = {
  'no-cache': {
    summary: 'Every request computes.',
    reference: true,
    reader: () => (read) => Promise.resolve(read.load(read)),
  },
  naive: { summary: 'Every caller that misses computes.', reader: naive },
  'lock-no-recheck': { summary: 'A lock with no second read: the herd queues up.', reader: lockedWithoutRecheck },
  lock: { summary: 'A lock, and a second read inside it.', reader: locked },
  singleflight: { summary: 'Callers share one computation.', reader: coalesced },
  'soft-ttl': {
    summary: 'Serve the stale value, and refresh once in the background.',
    softTtl: true,
    reader: (cache) => coalescedServingStale(cache, { onError: unexpected }),
  },
  'refresh-ahead': {
    summary: 'A background timer reloads the key before it expires.',
    reader(cache, { ttl, soft_fraction, load }) {
      refreshAhead(
        cache,
        { key: String(HOT), load },
        { everyMs: ttl * soft_fraction, timeoutMs: Infinity, onError: unexpected },
      );
      return coalesced(cache);
    },
  },
  xfetch: {
    summary: 'Readers volunteer at random to recompute early, with no lock.',
    reader: (cache, { cost, beta, random }) => naive({ ...cache, isFresh: xfetch({ costMs: cost, beta, random }) }),
  },
};

export const hotKey = defineCase({
  id: 'hot-key',
  title: 'One hot key expires',
  question: 'What reaches the origin when one hot key expires under steady traffic?',
  params,
  presets: {
    'flash-sale': {
      summary: '5,000 requests a second at one product page that takes 400 ms to build.',
      params: { rps: '5000', arrivals: 'even', cost: '400', ttl: '60s', duration: '125s', pool: 'unlimited' },
    },
  },
  variants,
  metrics: {
    rebuild_rounds: 'Separate spells in which the origin was busy.',
    background_refreshes: 'Computations that no caller waited for.',
  },
  headline: { stampede_depth: 'lower', max_wait_ms: 'lower' },
  size(params) {
    const size = steadySize(params);
    const refreshes = params.duration / (params.ttl * params.soft_fraction);
    // A refresh on a timer is as much work as a request, and comes however few those are.
    return refreshes > size.requests ? { ...size, requests: refreshes, scaledBy: 'duration' } : size;
  },

  async run(experiment, params, variant) {
    const shop = new Shop(experiment, { ...params, keys: 1 });
    const cache = shop.cache({ ttl: fixedTtl(params.ttl), softFraction: variant.softTtl ? params.soft_fraction : 1 });
    const rounds = new Rounds(experiment.clock);
    let backgroundRefreshes = 0;
    const load: LoadPrice = (read) => {
      if (read.background) backgroundRefreshes++;
      return shop.price(HOT, params.cost, rounds);
    };
    const getPrice = shop.front(variant.reader(cache, { ...params, load, random: experiment.random('xfetch') }), load);

    shop.warm(cache, HOT);
    experiment.mark('first expiry due', params.ttl);
    await experiment.play({ schedule: experiment.schedule(params), serve: () => getPrice(HOT) });
    return { rebuild_rounds: rounds.count, background_refreshes: backgroundRefreshes };
  },
});
