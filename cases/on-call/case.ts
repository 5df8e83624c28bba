import { z } from 'zod';
import { mustFallWithin, param, written } from '../../shared/model/case-params.ts';
import type { Patch } from '../../shared/model/scenario/patch.ts';
import { scenarioCase } from '../../shared/model/scenario/scenario-case.ts';
import type { WrittenScenario } from '../../shared/model/scenario/schema.ts';
import { flowOf } from '../../shared/model/system/metrics.ts';
import { choice, duration, integer } from '../../shared/params/fields.ts';

/** The shares of the usual traffic that the throttle lets through, one after another. */
const THROTTLE_LEVELS = [0.25, 0.5, 0.75, Infinity];

const params = z.object({
  rps: param.rps(120, 'Cached pages'),
  orders_rps: param.rps(120, 'Orders, which cannot be cached,'),
  arrivals: param.arrivals('poisson'),
  duration: param.duration('60s'),
  keys: param.keys(400),
  skew: param.skew(0.8),
  ttl: param.ttl('40s'),
  cache: choice('Whether each replica has a cache in its own memory, or all share one.', ['local', 'shared'], 'local'),
  replicas: integer('How many instances of the application there are.', 4, 1, 100),
  pool: integer("Each replica's connections to the database.", 10, 1, 10_000),
  max_loads: integer('How many queries a replica lets run or wait. It rejects the rest.', 100, 1, 100_000),
  cost: param.cost(20, 'one query'),
  cores: param.cores(4),
  statement_timeout: duration('How long the database lets a query run.', '500ms', '1ms', '1h'),
  timeout: param.timeout('1s'),
  retries: integer('How many times a client retries after a failure or a rejection.', 3, 0, 10),
  lever_at: duration('When the chosen remedy is applied.', '15s', '6s'),
  step: duration('How long the throttle stays at each level.', '3s', '100ms', '1h'),
});

type Params = z.output<typeof params>;
type Event = NonNullable<WrittenScenario['events']>[number];

const TRIGGER: Event = { at: '2s', do: 'slow', for: '3s', factor: 10 };

const change = (at: number, set: Patch<WrittenScenario>): Event => ({ at: written.time(at), do: 'change', set });

/** A variant's list of events replaces the scenario's, so it repeats the trigger. */
const lever = (summary: string, eventsOf: (given: Params) => Event[]) => ({
  summary,
  patch: (given: Params) => ({ events: [TRIGGER, ...eventsOf(given)] }),
});

const setting = (summary: string, set: (given: Params) => Patch<WrittenScenario>) =>
  lever(summary, (given) => [change(given.lever_at, set(given))]);

function throttling({ rps, orders_rps, lever_at, step, duration }: Params): Event[] {
  return THROTTLE_LEVELS.flatMap((level, index) => {
    const at = lever_at + index * step;
    const limitOf = (rate: number) => ({ max_rps: written.limit(level * rate) });
    return at < duration ? change(at, { traffic: { pages: limitOf(rps), orders: limitOf(orders_rps) } }) : [];
  });
}

export const onCall = scenarioCase({
  id: 'on-call',
  title: 'What gets a site back up',
  question: 'The site is down and stays down. Which lever do you pull?',
  params,
  presets: {
    redis: {
      summary: 'The cache is a shared Redis, which a restart of the replicas does not empty.',
      params: { cache: 'shared', keys: '1600' },
    },
    busy: { summary: 'The database was about 90% busy before the outage.', params: { orders_rps: '150' } },
  },
  variants: {
    wait: { summary: 'Do nothing.' },
    restart: lever('Kill every replica. They are back after 3 s.', ({ lever_at }) => [
      { at: written.time(lever_at), do: 'crash', target: 'replica', share: '100%', for: '3s' },
    ]),
    'add-replicas': setting('Double the replicas.', ({ replicas }) => ({ app: { replicas: 2 * replicas } })),
    'raise-pool': setting('Make each pool five times as big.', ({ pool }) => ({ app: { pool: 5 * pool } })),
    'no-retries': setting('Turn retries off.', () => ({
      traffic: { pages: { retry: null }, orders: { retry: null } },
    })),
    throttle: lever('Let a quarter of the traffic through, and a quarter more at each step.', throttling),
  },
  metrics: { orders_success_rate: 'The share of orders that succeeded.' },
  measure: (system) => ({ orders_success_rate: flowOf(system, 'orders').tally.successRate }),
  headline: { success_rate: 'higher', recovery_ms: 'lower' },
  scenario(params) {
    mustFallWithin(params.duration, 'lever_at', params.lever_at);
    const { keys, skew, retries, replicas, pool, max_loads } = params;
    const cache = { ttl: written.time(params.ttl) };
    const retry = { times: retries, backoff: 'full-jitter', base: '100ms', refusals: true } as const;
    return {
      duration: written.time(params.duration),
      traffic: {
        pages: { ...written.traffic(params), keys, skew, retry },
        orders: { ...written.traffic(params), rps: params.orders_rps, cacheable: false, retry },
      },
      app: { replicas, pool, max_loads, local_cache: params.cache === 'local' ? cache : undefined },
      shared_cache: params.cache === 'shared' ? cache : undefined,
      origin: { cores: written.limit(params.cores), timeout: written.time(params.statement_timeout) },
      events: [TRIGGER],
    };
  },
});
