import { z } from 'zod';
import { defineCase, type Variant } from '../../shared/experiment/case.ts';
import { param } from '../../shared/experiment/params.ts';
import { Shop } from '../../shared/experiment/shop.ts';
import { scatteredOver } from '../../shared/experiment/traffic.ts';
import { boundedQueue, shed } from '../../shared/library/resilience/shedding.ts';
import { duration, limit } from '../../shared/params/fields.ts';
import { roundStep } from '../../shared/stats/histogram.ts';

const PRODUCTS = 1000;

const params = z.object({
  clients: param.clients(2000, 10_000_000),
  spread_over: duration('The window in which spread clients arrive.', '1s', '1ms', '1h'),
  synchronized_within: duration('The window in which synchronized clients arrive.', '50ms', '1ms', '1h'),
  cost: param.cost(10),
  pool: param.pool(25),
  backlog: limit("How many may wait in the origin's queue. The rest are refused.", 'unlimited', 1_000_000),
  timeout: param.timeout('250ms'),
});

const variants: Record<string, Variant & { window: 'spread_over' | 'synchronized_within' }> = {
  spread: { summary: 'The clients arrive over a second.', window: 'spread_over' },
  synchronized: { summary: 'The same clients arrive within 50 ms.', window: 'synchronized_within' },
};

export const spike = defineCase({
  id: 'spike',
  title: 'The same load, all at once',
  question: 'Why does an origin that can take the requests of a second fail when they come together?',
  params,
  presets: {
    millions: {
      summary: '2,300,000 requests at an origin that is good for 2,500,000 a second, with a bounded backlog.',
      params: { clients: '2300000', pool: '25000', backlog: '100000' },
    },
  },
  variants,
  metrics: {},
  headline: { stampede_depth: 'lower', success_rate: 'higher' },
  size({ clients, spread_over, synchronized_within, timeout }) {
    const duration = Math.max(spread_over, synchronized_within);
    return { duration, timeout, requests: clients, scaledBy: 'clients', interval: roundStep(duration, 100) };
  },

  async run(experiment, params, { window }) {
    const shop = new Shop(experiment, { ...params, keys: PRODUCTS });
    const admit = shed(boundedQueue(params.backlog), shop.origin);
    await experiment.play({
      schedule: scatteredOver(params.clients, params[window], experiment.random('arrivals')),
      serve: (client) => admit({ costMs: params.cost }, () => shop.price(client % PRODUCTS)),
    });
    return {};
  },
});
