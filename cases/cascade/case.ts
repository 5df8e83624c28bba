import { z } from 'zod';
import { mustFallWithin, param, written } from '../../shared/model/case-params.ts';
import { scenarioCase } from '../../shared/model/scenario/scenario-case.ts';
import { sharedCache } from '../../shared/model/stages/cache/stage.ts';
import { flowOf } from '../../shared/model/system/metrics.ts';
import { duration, integer, limit } from '../../shared/params/fields.ts';

const params = z.object({
  rps: param.rps(300, 'Requests for the campaign page'),
  unrelated_rps: param.rps(300, 'Requests for unrelated pages'),
  batch_rps: param.rps(300, 'Requests for the batch of pages that expire together'),
  bot_rps: param.rps(80, "The bot's requests for absent ids"),
  arrivals: param.arrivals('poisson'),
  duration: param.duration('27s'),
  keys: integer('How many unrelated pages there are, and how many in the batch.', 500, 1, 100_000),
  campaign_ttl: duration("The campaign page's TTL, which is also when the overload starts.", '6s'),
  batch_ttl: duration("The batch's TTL.", '12s'),
  campaign_cost: param.cost(400, 'the campaign page'),
  cost: param.cost(40, 'any other page'),
  pool: param.pool(200),
  cores: param.cores(8),
  workers: limit('How many requests the application handles at once.', 200, 1_000_000),
  connections: limit('How many connections the cache accepts.', 'unlimited', 1_000_000),
  timeout: param.timeout('2s'),
});

const SOFT_TTL = { shared_cache: { coalesce: 'replica', soft_ttl: '60%' } } as const;
const JITTER = { traffic: { batch: { jitter: '50%' } } };
const BLOOM = { bloom_filter: { false_positives: '1%' } };
const breakerOf = ({ timeout }: z.output<typeof params>) => ({
  timeout: written.time(timeout),
  breaker: true,
  fallback: true,
});

export const cascade = scenarioCase({
  id: 'cascade',
  title: 'One page takes the others down',
  question: 'How does one expired page break pages that have nothing to do with it?',
  params,
  presets: {},
  variants: {
    undefended: { summary: 'No defence.' },
    singleflight: {
      summary: 'Callers of one key share a computation, but each still holds a worker while it waits.',
      patch: { shared_cache: { coalesce: 'replica' } },
    },
    'soft-ttl': { summary: 'Stale pages are served while they refresh.', patch: SOFT_TTL },
    jitter: { summary: "The batch's TTLs are spread by ± 50%.", patch: JITTER },
    bloom: { summary: 'A Bloom filter turns the bot away.', patch: { app: BLOOM } },
    breaker: {
      summary: 'A timeout and a circuit breaker protect the origin, and users get a fallback page.',
      patch: (params) => ({ app: breakerOf(params) }),
    },
    all: {
      summary: 'All five together.',
      patch: (params) => ({ ...SOFT_TTL, ...JITTER, app: { ...BLOOM, ...breakerOf(params) } }),
    },
  },
  metrics: {
    unrelated_success_rate: 'The share of requests for unrelated pages that succeeded.',
    campaign_success_rate: 'The share of requests for the campaign page that succeeded.',
    batch_success_rate: 'The share of requests for the batch that succeeded.',
    refused_connections: 'Requests that found the cache out of connections, and went straight to the origin.',
  },
  headline: { unrelated_success_rate: 'higher', success_rate: 'higher' },
  wording: { unrelated_success_rate: ['{} of requests for unrelated pages succeeded'] },
  scenario(params) {
    mustFallWithin(params.duration, 'campaign_ttl', params.campaign_ttl);
    const { keys } = params;
    const page = written.traffic(params);
    return {
      duration: written.time(params.duration),
      traffic: {
        unrelated: { ...page, rps: params.unrelated_rps, keys },
        batch: { ...page, rps: params.batch_rps, keys, ttl: written.time(params.batch_ttl) },
        campaign: { ...page, cost: written.time(params.campaign_cost), ttl: written.time(params.campaign_ttl) },
        bot: { ...page, rps: params.bot_rps, keys: 'unlimited', absent: true },
      },
      app: { workers: written.limit(params.workers) },
      shared_cache: { connections: written.limit(params.connections), start: 'together' },
      origin: { cores: written.limit(params.cores), pool: written.limit(params.pool) },
    };
  },
  marks: ({ campaign_ttl, batch_ttl }) => ({ 'campaign expires': campaign_ttl, 'batch expires': batch_ttl }),
  measure: (system) => ({
    unrelated_success_rate: flowOf(system, 'unrelated').tally.successRate,
    campaign_success_rate: flowOf(system, 'campaign').tally.successRate,
    batch_success_rate: flowOf(system, 'batch').tally.successRate,
    refused_connections: system.partOf(sharedCache)?.connections?.refused ?? 0,
  }),
});
