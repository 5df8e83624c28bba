import { z } from 'zod';
import type { Entry } from '../../shared/library/stores/store.ts';
import { param, written } from '../../shared/model/case-params.ts';
import { scenarioCase } from '../../shared/model/scenario/scenario-case.ts';
import { choice, decimal, duration } from '../../shared/params/fields.ts';
import { histogram, roundStep } from '../../shared/stats/histogram.ts';

const params = z.object({
  rps: param.rps(2000),
  arrivals: param.arrivals('poisson'),
  duration: param.duration('28s'),
  keys: param.keys(1000),
  skew: param.skew(0),
  ttl: param.ttl('20s'),
  cost: param.cost(40),
  pool: param.pool('unlimited'),
  cores: param.cores('unlimited'),
  timeout: param.timeout('2s'),
  jitter_mode: choice(
    'Whether jitter varies the TTL up or down by a share (relative), or adds a random time to it (added).',
    ['relative', 'added'],
  ),
  jitter: decimal('For relative jitter, how far a TTL varies up or down, as a share of the TTL.', 0.25, 0, 0.9),
  added_jitter: duration('For added jitter, the most that is added to a TTL.', '30s', '0s'),
  soft_fraction: param.softFraction(),
});

const jitterOf = ({ jitter_mode, added_jitter, jitter }: z.output<typeof params>) =>
  jitter_mode === 'added' ? written.time(added_jitter) : written.percent(jitter);

const longestTtlOf = ({ ttl, jitter_mode, added_jitter, jitter }: z.output<typeof params>) =>
  ttl + (jitter_mode === 'added' ? added_jitter : ttl * jitter);

export const massExpiry = scenarioCase({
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
      summary:
        'A nightly import fills 5,000 keys for 300 s, in front of an origin that can serve 500 queries a second.',
      params: { keys: '5000', rps: '2000', ttl: '300s', duration: '360s', pool: '20', jitter_mode: 'added' },
    },
  },
  variants: {
    'fixed-ttl': { summary: 'Every entry has the same TTL.' },
    singleflight: {
      summary: 'The same TTL, and callers of one key share a computation.',
      patch: { shared_cache: { coalesce: 'replica' } },
    },
    jitter: {
      summary: 'Each entry gets a slightly different, random TTL.',
      patch: (params) => ({ shared_cache: { jitter: jitterOf(params) } }),
    },
    'jitter-soft-ttl': {
      summary: 'Jitter, and stale entries are served while they refresh.',
      patch: (params) => ({
        shared_cache: {
          jitter: jitterOf(params),
          coalesce: 'replica',
          soft_ttl: written.percent(params.soft_fraction),
        },
      }),
    },
  },
  metrics: { peak_expiries: 'The largest number of preloaded entries that expire within one bar of the histogram.' },
  headline: { peak_origin_rps: 'lower' },
  keyEvent: (params) => ({
    what: 'The expiry',
    at: params.ttl,
    overAt: longestTtlOf(params) + params.cost + params.timeout,
  }),
  scenario: (params) => ({
    duration: written.time(params.duration),
    traffic: { visitors: { ...written.traffic(params), keys: params.keys, skew: params.skew } },
    shared_cache: { ttl: written.time(params.ttl), start: 'together' },
    origin: { cores: written.limit(params.cores), pool: written.limit(params.pool) },
  }),
  marks: ({ ttl }) => ({ expiry: ttl }),
  observer() {
    const firstExpiries: number[] = [];
    return {
      firstExpiries,
      entryWarmed: (_cache: string, entry: Entry<unknown>) => firstExpiries.push(entry.expiresAt),
    };
  },
  measure({ experiment }, params, { firstExpiries }) {
    const longestTtl = longestTtlOf(params);
    const bins = histogram(firstExpiries, roundStep(longestTtl, 80), longestTtl);
    experiment.chart = {
      title: 'Entries by the time at which they expire',
      bars: bins.map(({ from, count }) => ({ label: written.time(from), value: count })),
    };
    return { peak_expiries: Math.max(...bins.map((bin) => bin.count)) };
  },
});
