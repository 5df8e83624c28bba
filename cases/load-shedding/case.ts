import { z } from 'zod';
import { defineCase, type Variant } from '../../shared/experiment/case.ts';
import { Goodput } from '../../shared/experiment/goodput.ts';
import { param, steadySize } from '../../shared/experiment/params.ts';
import { Shop } from '../../shared/experiment/shop.ts';
import { Tally } from '../../shared/experiment/tally.ts';
import {
  type Admission,
  boundedQueue,
  heaviestFirst,
  priorityFirst,
  shed,
  withinDeadline,
} from '../../shared/library/resilience/shedding.ts';
import { decimal, integer } from '../../shared/params/fields.ts';

const params = z.object({
  rps: param.rps(500),
  arrivals: param.arrivals('poisson'),
  duration: param.duration('25s'),
  cost: param.cost(20, 'a light request'),
  heavy_cost: param.cost(120, 'a heavy request'),
  heavy: decimal('The share of requests that are heavy.', 0.2, 0, 1),
  priority: decimal('The share of requests that have priority.', 0.2, 0, 1),
  pool: param.pool(10),
  timeout: param.timeout('1s'),
  queue: integer('The longest that the queue may grow.', 100, 1, 1_000_000),
  reserved_from: integer('The queue length from which low-priority or heavy requests are refused.', 50, 1, 1_000_000),
});

const variants: Record<string, Variant & { admission(settings: z.output<typeof params>): Admission }> = {
  unbounded: { summary: 'Everything is admitted.', admission: () => boundedQueue(Infinity) },
  'bounded-queue': { summary: 'A full queue refuses whoever comes.', admission: ({ queue }) => boundedQueue(queue) },
  priority: {
    summary: 'The back of the queue is kept for priority requests.',
    admission: ({ queue, reserved_from }) => priorityFirst(queue, reserved_from),
  },
  'heaviest-first': {
    summary: 'The back of the queue is kept for light requests.',
    admission: ({ queue, reserved_from, heavy_cost }) => heaviestFirst(queue, reserved_from, heavy_cost),
  },
  deadline: { summary: 'What would finish too late is refused.', admission: ({ timeout }) => withinDeadline(timeout) },
};

export const loadShedding = defineCase({
  id: 'load-shedding',
  title: 'Twice the load that the origin can take',
  question: 'When not everyone can be served, whom should the origin refuse?',
  params,
  presets: {},
  variants,
  metrics: {
    priority_success_rate: 'The share of priority requests that succeeded.',
    light_success_rate: 'The share of light requests without priority that succeeded.',
    heavy_success_rate: 'The share of heavy requests without priority that succeeded.',
  },
  headline: { goodput: 'higher', priority_success_rate: 'higher' },
  size: steadySize,

  async run(experiment, params, variant) {
    const meanCost = params.heavy * params.heavy_cost + (1 - params.heavy) * params.cost;
    const shop = new Shop(experiment, { keys: 1, pool: params.pool, cost: meanCost });
    const admit = shed(variant.admission(params), shop.origin);
    const goodput = new Goodput(experiment.clock, params.timeout);
    const [urgent, light, heavy] = [new Tally(), new Tally(), new Tally()];

    function requests(priority: boolean, isHeavy: boolean) {
      const share = (priority ? params.priority : 1 - params.priority) * (isHeavy ? params.heavy : 1 - params.heavy);
      const costMs = isHeavy ? params.heavy_cost : params.cost;
      return {
        schedule: experiment.schedule({ ...params, rps: params.rps * share }, `priority ${priority}, heavy ${isHeavy}`),
        tally: priority ? urgent : isHeavy ? heavy : light,
        serve: () => admit({ costMs, priority }, () => goodput.watch(costMs, shop.price(0, costMs))),
      };
    }
    await experiment.play(requests(true, false), requests(true, true), requests(false, false), requests(false, true));
    return {
      goodput: goodput.share,
      priority_success_rate: urgent.successRate,
      light_success_rate: light.successRate,
      heavy_success_rate: heavy.successRate,
    };
  },
});
