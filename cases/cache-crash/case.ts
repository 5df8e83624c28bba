import { z } from 'zod';
import { defineCase, type Variant } from '../../shared/experiment/case.ts';
import { degradeWhileOpen, markedBreaker, unguarded } from '../../shared/experiment/guards.ts';
import { mustFallWithin, param, steadySize } from '../../shared/experiment/params.ts';
import { type Price, Shop } from '../../shared/experiment/shop.ts';
import { popularity } from '../../shared/experiment/traffic.ts';
import { entryFor } from '../../shared/library/cache/context.ts';
import { fixedTtl } from '../../shared/library/cache/ttl.ts';
import { withDeadline } from '../../shared/library/resilience/deadline.ts';
import { boundedQueue, shed } from '../../shared/library/resilience/shedding.ts';
import { failOpen } from '../../shared/library/stores/fail-open.ts';
import type { Entry } from '../../shared/library/stores/store.ts';
import { sleep, sleepUntil } from '../../shared/library/time/clock.ts';
import { naive } from '../../shared/model/strategies.ts';
import { choice, duration, integer } from '../../shared/params/fields.ts';
import { InputError } from '../../shared/params/input-error.ts';
import { times } from '../../shared/stats/numbers.ts';
import { clientOf, simulatedServer } from './cache-server.ts';

const REDIS_LIMITS = { rps: 3000, keys: 20_000 };

const params = z.object({
  rps: param.rps(1000),
  arrivals: param.arrivals('poisson'),
  duration: param.duration('29s'),
  keys: param.keys(2000),
  ttl: param.ttl('20s'),
  cost: param.cost(10),
  pool: param.pool(2),
  timeout: param.timeout('1s'),
  crash_at: duration('When the cache dies.', '4s', '0s'),
  downtime: duration('How long until it is back, empty, or until its replica takes over.', '50ms', '0s'),
  admit: integer('Under warm-up, the most computations that may be at the origin.', 100, 1, 1_000_000),
  store: choice('In a live run, redis starts a real Redis and a replica, and kills the first.', ['memory', 'redis']),
});

const variants: Record<string, Variant & { breaker?: boolean; replica?: boolean; capped?: boolean }> = {
  naive: { summary: 'Every miss goes to the origin.' },
  breaker: { summary: 'A breaker guards the origin, with a degraded page while it is open.', breaker: true },
  replica: { summary: 'A warm replica takes over.', replica: true },
  'breaker-replica': { summary: 'Both a breaker and a replica.', breaker: true, replica: true },
  'warm-up': { summary: 'The origin admits only what it can answer in time.', capped: true },
};

export const cacheCrash = defineCase({
  id: 'cache-crash',
  title: 'The cache dies and comes back empty',
  question: 'Does the site come back when its cache does?',
  params,
  presets: {
    'hidden-capacity': {
      summary: 'An origin good for 300 queries a second serves 2,900 behind a 92% hit rate.',
      params: { rps: '2900', pool: '3', keys: '16000', ttl: '60s', admit: '150', crash_at: '10s', duration: '130s' },
    },
    'slow-failover': {
      summary: 'The replica takes three seconds to take over.',
      params: { downtime: '3s', duration: '45s' },
    },
  },
  variants,
  metrics: {},
  headline: { recovery_ms: 'lower', success_rate: 'higher' },
  startsProcesses: ({ store }) => store === 'redis',
  size(params, live) {
    if (params.store === 'redis' && !live) throw new InputError('store', 'can be redis only in a live run.');
    // A run with its own Redis stays on the main thread, which a server also needs for its other requests.
    for (const [name, most] of Object.entries(params.store === 'redis' ? REDIS_LIMITS : {})) {
      if (params[name as keyof typeof REDIS_LIMITS] > most)
        throw new InputError(name, `accepts at most ${most} with a real Redis.`);
    }
    mustFallWithin(params.duration, 'crash_at', params.crash_at);
    mustFallWithin(params.duration, 'downtime', params.crash_at + params.downtime);
    return steadySize(params);
  },

  async run(experiment, params, variant) {
    const { clock } = experiment;
    const shop = new Shop(experiment, params);
    const startServer = params.store === 'redis' ? (await import('./redis-server.ts')).realServer : simulatedServer;
    const server = await startServer(experiment, params.keys);
    const store = failOpen(clientOf(server), { clock, pauseMs: 0, onError() {} });
    const cache = shop.cache({ ttl: fixedTtl(params.ttl), store });

    const queueLimit = variant.capped ? Math.max(1, params.admit - params.pool) : Infinity;
    const admit = shed(boundedQueue(queueLimit), shop.origin);
    const guard = variant.breaker ? markedBreaker(experiment) : unguarded;
    // The deadline is what makes the failure last: an answer that comes too late is never stored.
    const getPrice = shop.front(naive(cache), (read) =>
      guard(() => admit({ costMs: params.cost }, () => withDeadline(clock, params.timeout, shop.load(read)))),
    );

    // In the steady state a key lives for its TTL, then lies expired until its next request.
    const cycleMs = params.ttl + (1000 * params.keys) / params.rps;
    const age = experiment.random('ages');
    const warmEntry = (id: number): [string, Entry<Price>] => [
      String(id),
      entryFor(cache, shop.catalogue.price(id), undefined, age() * cycleMs),
    ];
    await server.fill(times(params.keys, warmEntry));

    async function outage(): Promise<void> {
      await sleepUntil(clock, params.crash_at);
      experiment.mark('crash');
      server.crash();
      await sleep(clock, params.downtime);
      await (variant.replica ? server.failOverToReplica() : server.restartEmpty());
      experiment.mark(variant.replica ? 'failover' : 'back, empty');
    }

    const nextId = popularity(params.keys, 0, experiment.random('keys'));
    experiment.measureRecoveryFrom(params.crash_at + params.downtime);
    await Promise.all([
      outage(),
      experiment.play({
        schedule: experiment.schedule(params),
        serve: () => getPrice(nextId()).catch(degradeWhileOpen),
      }),
    ]);
    return {};
  },
});
