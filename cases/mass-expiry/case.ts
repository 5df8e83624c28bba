import { z } from 'zod';
import { defineCase, type Variant } from '../../shared/experiment/case.ts';
import { param, steadySize } from '../../shared/experiment/params.ts';
import { Shop, unexpected } from '../../shared/experiment/shop.ts';
import { popularity } from '../../shared/experiment/traffic.ts';
import { fixedTtl, jitterAdded, jitterAround, type Ttl } from '../../shared/library/cache/ttl.ts';
import { coalesced, coalescedServingStale, naive, type Strategy } from '../../shared/model/strategies.ts';
import { choice, decimal, duration } from '../../shared/params/fields.ts';
import { formatDuration } from '../../shared/stats/format.ts';
import { histogram, roundStep } from '../../shared/stats/histogram.ts';
import { times } from '../../shared/stats/numbers.ts';

const params = z.object({
  rps: param.rps(2000),
  arrivals: param.arrivals('poisson'),
  duration: param.duration('28s'),
  keys: param.keys(1000),
  skew: param.skew(0),
  ttl: param.ttl('20s'),
  cost: param.cost(40),
  pool: param.pool('unlimited'),
  timeout: param.timeout('2s'),
  jitter_mode: choice('Whether jitter is a share of the TTL either way, or time added to it.', ['relative', 'added']),
  jitter: decimal('Relative jitter: how far a TTL may stray either way, as a share.', 0.25, 0, 0.9),
  added_jitter: duration('Added jitter: the most that is added to a TTL.', '30s', '0s'),
  soft_fraction: param.softFraction(),
});

const variants: Record<string, Variant & { strategy: Strategy; jitter?: boolean; softTtl?: boolean }> = {
  'fixed-ttl': { summary: 'Every entry has the same TTL.', strategy: naive },
  singleflight: { summary: 'The same TTL, and callers of one key share a computation.', strategy: coalesced },
  jitter: { summary: 'Each entry draws its own TTL.', strategy: naive, jitter: true },
  'jitter-soft-ttl': {
    summary: 'Jitter, and stale entries are served while they refresh.',
    strategy: (cache) => coalescedServingStale(cache, { onError: unexpected }),
    jitter: true,
    softTtl: true,
  },
};

export const massExpiry = defineCase({
  id: 'mass-expiry',
  title: 'Many keys expire together',
  question: 'What happens when entries that were loaded together expire together?',
  params,
  presets: {
    catalogue: {
      summary: '1,000 keys under 5,000 requests a second, with a 60 s TTL.',
      params: { keys: '1000', rps: '5000', ttl: '60s', duration: '90s', cost: '40', pool: 'unlimited' },
    },
    nightly: {
      summary: 'A nightly import fills 5,000 keys for 300 s, in front of an origin good for 500 queries a second.',
      params: { keys: '5000', rps: '2000', ttl: '300s', duration: '360s', pool: '20', jitter_mode: 'added' },
    },
  },
  variants,
  metrics: { peak_expiries: 'The most entries of the first load that expire in one bar of the histogram.' },
  headline: { peak_origin_rps: 'lower' },
  size: steadySize,

  async run(experiment, params, variant) {
    const random = experiment.random('jitter');
    const isAdded = params.jitter_mode === 'added';
    const jittered: Ttl = isAdded
      ? jitterAdded(params.ttl, params.added_jitter, random)
      : jitterAround(params.ttl, params.jitter, random);
    const shop = new Shop(experiment, params);
    const cache = shop.cache({
      ttl: variant.jitter ? jittered : fixedTtl(params.ttl),
      softFraction: variant.softTtl ? params.soft_fraction : 1,
    });
    const getPrice = shop.front(variant.strategy(cache));
    const nextId = popularity(params.keys, params.skew, experiment.random('keys'));

    const expiries = times(params.keys, (id) => shop.warm(cache, id).expiresAt);
    const longestTtl = params.ttl + (isAdded ? params.added_jitter : params.ttl * params.jitter);
    const bins = histogram(expiries, roundStep(longestTtl, 80), longestTtl);
    experiment.chart = {
      title: 'Entries by the time at which they expire',
      bars: bins.map(({ from, count }) => ({ label: formatDuration(from), value: count })),
    };

    experiment.mark('expiry', params.ttl);
    await experiment.play({ schedule: experiment.schedule(params), serve: () => getPrice(nextId()) });
    return { peak_expiries: Math.max(...bins.map((bin) => bin.count)) };
  },
});
