import { z } from 'zod';
import { mustFallWithin, param, written } from '../../shared/model/case-params.ts';
import { scenarioCase } from '../../shared/model/scenario/scenario-case.ts';
import { REAL_REDIS_LIMITS } from '../../shared/model/stages/cache/footprint.ts';
import { choice, duration, integer } from '../../shared/params/fields.ts';
import { InputError } from '../../shared/params/input-error.ts';

const params = z.object({
  rps: param.rps(1000),
  arrivals: param.arrivals('poisson'),
  duration: param.duration('29s'),
  keys: param.keys(2000),
  skew: param.skew(0),
  ttl: param.ttl('20s'),
  cost: param.cost(10),
  pool: param.pool(2),
  cores: param.cores('unlimited'),
  timeout: param.timeout('1s'),
  crash_at: duration('When the cache dies.', '4s', '0s'),
  downtime: duration('How long until it is back, empty, or until its replica takes over.', '50ms', '0s'),
  admit: integer(
    'For the variants warm-up and create-cache, the most calls that may be at the origin at once.',
    100,
    1,
    1_000_000,
  ),
  store: choice('With redis, a live run starts a real Redis primary and a replica, and kills the primary.', [
    'memory',
    'redis',
  ]),
});

const BREAKER = { app: { breaker: true, fallback: true } };
const REPLICA = { shared_cache: { standby: true } };

export const cacheCrash = scenarioCase({
  id: 'cache-crash',
  title: 'The cache dies and comes back empty',
  question: 'Does the site come back when its cache does?',
  params,
  presets: {
    'hidden-capacity': {
      summary: 'The origin can serve 300 queries a second, and a 92% hit rate lets the site serve 2,900.',
      params: { rps: '2900', pool: '3', keys: '16000', ttl: '60s', admit: '150', crash_at: '10s', duration: '130s' },
    },
    'slow-failover': {
      summary: 'The replica takes three seconds to take over.',
      params: { downtime: '3s', duration: '45s' },
    },
  },
  variants: {
    naive: { summary: 'Every miss goes to the origin.' },
    breaker: {
      summary: 'A circuit breaker protects the origin, and users get a fallback page while it is open.',
      patch: BREAKER,
    },
    replica: { summary: 'A warm replica takes over.', patch: REPLICA },
    'breaker-replica': { summary: 'Both a breaker and a replica.', patch: { ...BREAKER, ...REPLICA } },
    'warm-up': {
      summary: 'A limit on concurrent loads sends the origin only what it can answer in time.',
      patch: ({ admit }) => ({ app: { max_loads: admit } }),
    },
    'create-cache': {
      summary: "The library's createCache, with the same limit as its maxLoads.",
      patch: ({ admit }) => ({ app: { max_loads: admit }, shared_cache: { create_cache: true } }),
    },
  },
  metrics: {},
  headline: { recovery_ms: 'lower', success_rate: 'higher' },
  startsProcesses: ({ store }) => store === 'redis',
  sizing(params, live) {
    if (params.store !== 'redis') return {};
    if (!live) throw new InputError('store', 'can be redis only in a live run.');
    for (const name of ['rps', 'keys'] as const) {
      const most = REAL_REDIS_LIMITS[name];
      if (params[name] > most) throw new InputError(name, `accepts at most ${most} with a real Redis.`);
    }
    return {};
  },
  scenario(params) {
    mustFallWithin(params.duration, 'crash_at', params.crash_at);
    mustFallWithin(params.duration, 'downtime', params.crash_at + params.downtime);
    return {
      duration: written.time(params.duration),
      traffic: { visitors: { ...written.traffic(params), keys: params.keys, skew: params.skew } },
      // This deadline is what makes the failure last: an answer that comes too late is never stored.
      app: { timeout: written.time(params.timeout) },
      shared_cache: { ttl: written.time(params.ttl), server: params.store === 'redis' ? 'redis' : undefined },
      origin: { cores: written.limit(params.cores), pool: written.limit(params.pool) },
      events: [
        { at: written.time(params.crash_at), do: 'crash', target: 'shared_cache', for: written.time(params.downtime) },
      ],
    };
  },
});
