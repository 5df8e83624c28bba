import { z } from 'zod';
import { param, written } from '../../shared/model/case-params.ts';
import { scenarioCase } from '../../shared/model/scenario/scenario-case.ts';
import { duration, limit } from '../../shared/params/fields.ts';
import { roundStep } from '../../shared/stats/histogram.ts';

const params = z.object({
  clients: param.clients(2000, 10_000_000),
  spread_over: duration('How long the clients take to arrive when their arrivals are spread out.', '1s', '1ms', '1h'),
  synchronized_within: duration('The window in which synchronized clients arrive.', '50ms', '1ms', '1h'),
  cost: param.cost(10),
  pool: param.pool(25),
  cores: param.cores('unlimited'),
  backlog: limit("How many calls may wait in the origin's queue. The rest are rejected.", 'unlimited', 1_000_000),
  timeout: param.timeout('250ms'),
});

const longerWindow = ({ spread_over, synchronized_within }: z.output<typeof params>) =>
  Math.max(spread_over, synchronized_within);

export const spike = scenarioCase({
  id: 'spike',
  title: 'The same load, all at once',
  question: 'Why does an origin that can serve these requests within a second fail when they all arrive together?',
  params,
  presets: {
    millions: {
      summary: '2,300,000 requests at an origin that can serve 2,500,000 a second, with a bounded backlog.',
      params: { clients: '2300000', pool: '25000', backlog: '100000' },
    },
  },
  variants: {
    spread: { summary: 'The clients arrive over a second.' },
    synchronized: {
      summary: 'The same clients arrive within 50 ms.',
      patch: ({ synchronized_within }) => ({
        traffic: { clients: { crowd: { within: written.time(synchronized_within) } } },
      }),
    },
  },
  metrics: {},
  headline: { stampede_depth: 'lower', success_rate: 'higher' },
  sizing: (params) => ({ scaledBy: 'clients', interval: roundStep(longerWindow(params), 100) }),
  scenario: (params) => ({
    duration: written.time(longerWindow(params)),
    traffic: {
      clients: {
        crowd: { size: params.clients, within: written.time(params.spread_over) },
        cost: written.time(params.cost),
        timeout: written.time(params.timeout),
      },
    },
    origin: {
      cores: written.limit(params.cores),
      pool: written.limit(params.pool),
      queue: written.limit(params.backlog),
    },
  }),
});
