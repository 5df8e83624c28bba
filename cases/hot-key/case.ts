import { z } from 'zod';
import { param, written } from '../../shared/model/case-params.ts';
import { scenarioCase } from '../../shared/model/scenario/scenario-case.ts';
import { decimal } from '../../shared/params/fields.ts';
import { Rebuilds } from './rebuilds.ts';

const params = z.object({
  rps: param.rps(500),
  arrivals: param.arrivals('even'),
  duration: param.duration('25s'),
  ttl: param.ttl('10s'),
  cost: param.cost(400),
  pool: param.pool('unlimited'),
  cores: param.cores('unlimited'),
  timeout: param.timeout('5s'),
  soft_fraction: param.softFraction(),
  beta: decimal('For the variant xfetch, its β. A higher value recomputes earlier.', 1, 0.1, 100),
});

export const hotKey = scenarioCase({
  id: 'hot-key',
  title: 'One hot key expires',
  question: 'What reaches the origin when one hot key expires under steady traffic?',
  params,
  presets: {
    'flash-sale': {
      summary: '5,000 requests a second at one product page that takes 400 ms to build.',
      params: { rps: '5000', arrivals: 'even', cost: '400', ttl: '60s', duration: '125s', pool: 'unlimited' },
    },
    'busy-database': {
      summary: 'The database has only 4 cores, so the extra queries slow down the one that would refill the cache.',
      params: { rps: '200', arrivals: 'poisson', cost: '400', cores: '4', timeout: '2s', duration: '60s' },
    },
  },
  variants: {
    'no-cache': {
      summary: 'Every request computes.',
      reference: true,
      patch: { traffic: { visitors: { cacheable: false } } },
    },
    naive: { summary: 'Every caller that misses computes.' },
    'lock-no-recheck': {
      summary: 'A lock with no second read of the cache, so every caller still computes, one after another.',
      patch: { shared_cache: { coalesce: 'lock-no-recheck' } },
    },
    lock: { summary: 'A lock, and a second read inside it.', patch: { shared_cache: { coalesce: 'lock' } } },
    singleflight: { summary: 'Callers share one computation.', patch: { shared_cache: { coalesce: 'replica' } } },
    'soft-ttl': {
      summary: 'Serve the stale value, and refresh once in the background.',
      patch: ({ soft_fraction }) => ({
        shared_cache: { coalesce: 'replica', soft_ttl: written.percent(soft_fraction) },
      }),
    },
    'refresh-ahead': {
      summary: 'A background timer reloads the key before it expires.',
      patch: ({ ttl, soft_fraction }) => ({
        shared_cache: { coalesce: 'replica', refresh_ahead: { every: written.time(ttl * soft_fraction) } },
      }),
    },
    xfetch: {
      summary: 'Each reader may recompute early, with a probability that rises as the expiry nears. There is no lock.',
      patch: ({ beta }) => ({ shared_cache: { xfetch: beta } }),
    },
  },
  metrics: {
    rebuild_rounds: 'Separate periods in which the origin was busy.',
    background_refreshes: 'Computations that no caller waited for.',
  },
  headline: { stampede_depth: 'lower', max_wait_ms: 'lower' },
  keyEvent: ({ ttl, cost, timeout }) => ({ what: "The key's expiry", at: ttl, overAt: ttl + cost + timeout }),
  scenario: (params) => ({
    duration: written.time(params.duration),
    traffic: { visitors: written.traffic(params) },
    shared_cache: { ttl: written.time(params.ttl), start: 'together' },
    origin: { cores: written.limit(params.cores), pool: written.limit(params.pool) },
  }),
  marks: ({ ttl }) => ({ 'first expiry due': ttl }),
  observer: ({ clock }) => new Rebuilds(clock),
  measure: (_system, _params, { rounds, inBackground }) => ({
    rebuild_rounds: rounds,
    background_refreshes: inBackground,
  }),
});
