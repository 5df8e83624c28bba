import { z } from 'zod';
import { param, written } from '../../shared/model/case-params.ts';
import { scenarioCase } from '../../shared/model/scenario/scenario-case.ts';
import { bloomFilter } from '../../shared/model/stages/bloom-filter.ts';
import { MAX_KEYS } from '../../shared/model/stages/clients/keys.ts';
import { flowOf } from '../../shared/model/system/metrics.ts';
import { choice, decimal, duration, integer } from '../../shared/params/fields.ts';
import { SideEffects } from './side-effects.ts';

const params = z.object({
  rps: param.rps(200, "Shoppers' requests"),
  bot_rps: param.rps(500, "The bot's requests"),
  bot: choice('Whether the bot asks for a few absent ids again and again, or never for the same twice.', [
    'repeat',
    'scan',
  ]),
  bot_ids: integer('How many ids a repeating bot knows.', 50, 1, MAX_KEYS),
  arrivals: param.arrivals('poisson'),
  duration: param.duration('25s'),
  keys: param.keys(1000),
  capacity: integer('How many entries the cache holds.', 1200, 1, MAX_KEYS),
  new_products: integer('Products that are added, and at once asked for, during the run.', 20, 0, 10_000),
  ttl: param.ttl('30s'),
  negative_ttl: duration('How long "not found" is remembered.', '5s'),
  false_positives: decimal('The share of absent ids that the Bloom filter is sized to let through.', 0.01, 0.0001, 0.5),
  cost: param.cost(20),
  pool: param.pool(8),
  cores: param.cores('unlimited'),
  timeout: param.timeout('2s'),
});

export const penetration = scenarioCase({
  id: 'penetration',
  title: 'Requests for what does not exist',
  question: 'What protects the origin from a bot that asks for ids that the catalogue lacks?',
  params,
  presets: {
    scan: {
      summary: 'The bot never asks for the same id twice, at an origin that can just keep up with it.',
      params: { bot: 'scan', pool: '12' },
    },
  },
  variants: {
    naive: { summary: 'Only what exists is cached.' },
    'negative-cache': {
      summary: '"Not found" is cached too, briefly.',
      patch: ({ negative_ttl }) => ({ shared_cache: { negative_ttl: written.time(negative_ttl) } }),
    },
    bloom: {
      summary: 'A Bloom filter of all ids turns away those that cannot exist.',
      patch: ({ false_positives }) => ({ app: { bloom_filter: { false_positives } } }),
    },
  },
  metrics: {
    missing_lookups: 'Origin calls for ids that do not exist.',
    shopper_success_rate: "The share of shoppers' requests that succeeded.",
    shopper_p99_wait_ms: "The p99 latency of shoppers' requests.",
    real_entries_evicted: 'Valid entries of real products that were pushed out of the cache.',
    hidden_products: 'Times that a shopper was told that a real product does not exist.',
    filter_bytes: 'The memory that the Bloom filter takes.',
  },
  headline: { missing_lookups: 'lower', shopper_success_rate: 'higher' },
  costs: { filter_bytes: '{byte} of memory for the filter' },
  wording: {
    missing_lookups: [
      'the origin got {lookup} of ids that do not exist',
      'no lookup of a nonexistent id reached the origin',
    ],
    shopper_success_rate: ["{} of shoppers' requests succeeded"],
  },
  sizing: ({ bot_rps, rps }) => ({ scaledBy: bot_rps > rps ? 'bot_rps' : 'rps' }),
  scenario(params) {
    const each = written.traffic(params);
    return {
      duration: written.time(params.duration),
      traffic: {
        shoppers: { ...each, keys: params.keys },
        bot: { ...each, rps: params.bot_rps, keys: params.bot === 'scan' ? 'unlimited' : params.bot_ids, absent: true },
        'new-products': {
          ...each,
          rps: undefined,
          arrivals: undefined,
          crowd: { size: params.new_products, within: written.time(params.duration) },
          keys: 'unlimited',
        },
      },
      shared_cache: { ttl: written.time(params.ttl), capacity: params.capacity },
      origin: { cores: written.limit(params.cores), pool: written.limit(params.pool) },
    };
  },
  observer: ({ clock }) => new SideEffects(clock),
  measure: (system, _params, { evictedProducts, hiddenProducts }) => ({
    missing_lookups: flowOf(system, 'bot').computations,
    real_entries_evicted: evictedProducts,
    hidden_products: hiddenProducts,
    shopper_success_rate: flowOf(system, 'shoppers').tally.successRate,
    shopper_p99_wait_ms: flowOf(system, 'shoppers').tally.waits.percentileMs(99),
    filter_bytes: system.partOf(bloomFilter)?.filter.bytes ?? 0,
  }),
});
