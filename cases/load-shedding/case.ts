import { z } from 'zod';
import { param, written } from '../../shared/model/case-params.ts';
import { scenarioCase } from '../../shared/model/scenario/scenario-case.ts';
import { flowOf } from '../../shared/model/system/metrics.ts';
import { decimal, integer } from '../../shared/params/fields.ts';
import { rate, round, sum } from '../../shared/stats/numbers.ts';

const params = z.object({
  rps: param.rps(500),
  arrivals: param.arrivals('poisson'),
  duration: param.duration('25s'),
  cost: param.cost(20, 'a light request'),
  heavy_cost: param.cost(120, 'a heavy request'),
  heavy: decimal('The share of requests that are heavy.', 0.2, 0, 1),
  priority: decimal('The share of requests that have priority.', 0.2, 0, 1),
  pool: param.pool(10),
  cores: param.cores('unlimited'),
  timeout: param.timeout('1s'),
  queue: integer('The longest that the queue may grow.', 100, 1, 1_000_000),
  reserved_from: integer('The queue length from which low-priority or heavy requests are rejected.', 50, 1, 1_000_000),
});

export const loadShedding = scenarioCase({
  id: 'load-shedding',
  title: 'Twice the load that the origin can take',
  question: 'When not everyone can be served, which requests should the origin reject?',
  params,
  presets: {},
  variants: {
    unbounded: { summary: 'Everything is admitted.' },
    'bounded-queue': {
      summary: 'When the queue is full, every new request is rejected.',
      patch: ({ queue }) => ({ origin: { queue } }),
    },
    priority: {
      summary: 'The back of the queue is kept for priority requests.',
      patch: ({ queue, reserved_from }) => ({ origin: { queue, reserve: { from: reserved_from } } }),
    },
    'heaviest-first': {
      summary: 'The back of the queue is kept for light requests.',
      patch: ({ queue, reserved_from, heavy_cost }) => ({
        origin: { queue, reserve: { from: reserved_from, cheaper_than: written.time(heavy_cost) } },
      }),
    },
    deadline: {
      summary: 'A request that would finish too late is rejected.',
      patch: ({ timeout }) => ({ origin: { deadline: written.time(timeout) } }),
    },
  },
  metrics: {
    priority_success_rate: 'The share of priority requests that succeeded.',
    light_success_rate: 'The share of light requests without priority that succeeded.',
    heavy_success_rate: 'The share of heavy requests without priority that succeeded.',
  },
  headline: { goodput: 'higher', priority_success_rate: 'higher' },
  wording: {
    goodput: ["{} of the origin's work produced answers in time"],
    priority_success_rate: ['{} of priority requests succeeded'],
  },
  scenario(params) {
    function requests(priority: boolean, isHeavy: boolean) {
      const part = (priority ? params.priority : 1 - params.priority) * (isHeavy ? params.heavy : 1 - params.heavy);
      const cost = isHeavy ? params.heavy_cost : params.cost;
      return {
        ...written.traffic({ ...params, cost, rps: round(params.rps * part, 6) }),
        priority: priority || undefined,
      };
    }
    return {
      duration: written.time(params.duration),
      traffic: {
        'priority-light': requests(true, false),
        'priority-heavy': requests(true, true),
        light: requests(false, false),
        heavy: requests(false, true),
      },
      origin: { cores: written.limit(params.cores), pool: written.limit(params.pool) },
    };
  },
  reports: ['goodput'],
  measure(system) {
    const urgent = system.flows.filter(({ settings }) => settings.priority).map(({ tally }) => tally);
    return {
      priority_success_rate: rate(
        sum(urgent.map(({ endings }) => endings.succeeded)),
        sum(urgent.map(({ requests }) => requests)),
      ),
      light_success_rate: flowOf(system, 'light').tally.successRate,
      heavy_success_rate: flowOf(system, 'heavy').tally.successRate,
    };
  },
});
