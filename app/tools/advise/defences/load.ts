import type { Scenario } from '../../../../shared/model/scenario/schema.ts';
import { requestsOf } from '../../../../shared/model/stages/clients/rates.ts';
import { parallelismOf, sharesCores, usablePoolOf } from '../../../../shared/model/stages/origin/capacity.ts';
import { serializeDuration } from '../../../../shared/stats/duration.ts';
import { formatNumber, plural } from '../../../../shared/stats/format.ts';
import { sum } from '../../../../shared/stats/numbers.ts';
import { type Defence, type Offer, offer, roundMs, shortestTimeoutOf } from './defence.ts';

// Defences that bound the work which the origin takes on.

function meanCostOf({ traffic, duration }: Scenario): number {
  const calling = Object.values(traffic).filter(({ cost }) => cost.mean > 0);
  const requests = calling.map((each) => requestsOf(each, duration));
  return sum(calling.map(({ cost }, index) => cost.mean * (requests[index] as number))) / sum(requests);
}

function maxLoads(scenario: Scenario, factor: number): Defence {
  // As many calls as a replica's share of the origin finishes in half the client timeout, and at least enough to keep it busy.
  const atFullSpeed = parallelismOf(scenario) / scenario.app.replicas;
  const most = Math.ceil(factor * atFullSpeed * Math.max(1, shortestTimeoutOf(scenario) / 2 / meanCostOf(scenario)));
  const isAllLoads = Object.values(scenario.traffic).every(({ cacheable, writes }) => cacheable && !writes);
  const hasCache = scenario.shared_cache ?? scenario.app.local_cache;
  return {
    changes: { app: { max_loads: most } },
    setting: formatNumber(most),
    step: `Let each replica have at most ${plural(most, 'call')} at the origin, and reject further calls immediately. Count every call, whether or not its result is cacheable, from when it asks for a connection until it ends, even if its client has disconnected.`,
    ...(isAllLoads && hasCache && { cacheOptions: { maxLoads: most } }),
    code: {
      [`${isAllLoads && hasCache ? 'Or b' : 'B'}efore each query, with pg`]: `if (pool.totalCount - pool.idleCount + pool.waitingCount >= ${most}) throw new OverloadedError('Too busy');`,
    },
  };
}

/** Twice the cores keeps them busy while calls travel to and from the database. */
function smallerPool({ app, origin }: Scenario, factor: number): Defence {
  const total = Math.ceil(2 * factor * (origin.cores as number));
  if (origin.pool < app.replicas * app.pool)
    return {
      changes: { origin: { pool: total } },
      setting: `${formatNumber(total)} in all`,
      step: `Let the pooler open only ${plural(total, 'connection')} to the origin, for all replicas together. The other calls must wait their turn.`,
      code: { PgBouncer: `default_pool_size = ${total}` },
    };
  const each = Math.ceil(total / app.replicas);
  return {
    changes: { app: { pool: each } },
    setting: `${formatNumber(each)} each`,
    step: `Give each replica only ${plural(each, 'connection')} to the origin, for all its processes together. The other calls must wait their turn.`,
    code: { pg: `const pool = new Pool({ max: ${each} });` },
  };
}

function shedding(scenario: Scenario, factor: number): Defence {
  const ms = roundMs((factor * shortestTimeoutOf(scenario)) / 4);
  const hasQueue = scenario.origin.queue < Infinity || scenario.origin.reserve;
  const picksQuickCalls = Object.values(scenario.traffic).some(({ cost }) => cost.kind !== 'fixed');
  return {
    changes: { origin: { deadline: serializeDuration(ms), ...(hasQueue && { queue: null, reserve: null }) } },
    setting: serializeDuration(ms),
    step: `At the origin, immediately reject any call that would not finish within ${serializeDuration(ms)}. This needs one gateway for all replicas, which knows how much work is queued and what each call will cost.${picksQuickCalls ? ' Part of the gain comes from rejecting the slow calls first. If you cannot tell those in advance, expect only what max-loads gives.' : ''}`,
    code: {
      'In the gateway, where pressure.backlogMs is how long the admitted work will take': `const admit = shed(withinDeadline(${ms}), pressure);`,
      'For each call': 'await admit({ costMs }, () => pool.query(sql));',
    },
  };
}

function statementTimeout(scenario: Scenario, factor: number): Defence {
  const ms = roundMs((factor * shortestTimeoutOf(scenario)) / 2);
  return {
    changes: { origin: { timeout: serializeDuration(ms) } },
    setting: serializeDuration(ms),
    step: `Have the origin itself end any query that has run for ${serializeDuration(ms)}. A timeout in the driver is not the same, because the query then runs on.`,
    code: { PostgreSQL: `ALTER ROLE app SET statement_timeout = '${ms}ms';` },
  };
}

function breaker(scenario: Scenario, factor: number): Defence {
  const ms = scenario.app.timeout ?? roundMs((factor * shortestTimeoutOf(scenario)) / 2);
  return {
    changes: { app: { breaker: true, timeout: serializeDuration(ms) } },
    setting: scenario.app.timeout ? undefined : serializeDuration(ms),
    step: `Let each replica give up on a call after ${serializeDuration(ms)}. After five failures in a row, it rejects all calls for a second, and then tries one.`,
    code: {
      'The library': 'const guard = breaker({ failures: 5, openMs: 1000 });',
      'For each call': `await guard(() => withDeadline(liveClock, ${ms}, pool.query(sql)));`,
    },
  };
}

export function loadOffers(scenario: Scenario): Offer[] {
  const { app, origin, shared_cache } = scenario;
  const isLimited = parallelismOf(scenario) < Infinity;
  const isPoolBig =
    sharesCores(scenario) && usablePoolOf(scenario) > Math.max(app.replicas, 2 * (origin.cores as number));
  const tuned = (applies: unknown, name: string, at: typeof breaker) =>
    offer(applies, name, (factor) => at(scenario, factor));
  return [
    ...tuned(isPoolBig, 'smaller-pool', smallerPool),
    ...tuned(isLimited, 'max-loads', maxLoads),
    ...tuned(isLimited && !origin.timeout, 'statement-timeout', statementTimeout),
    ...tuned(!app.breaker && !shared_cache?.create_cache, 'breaker', breaker),
    ...tuned(isLimited, 'shedding', shedding),
  ];
}
