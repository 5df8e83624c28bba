import { z } from 'zod';
import { defineCase, type Variant } from '../../shared/experiment/case.ts';
import { MAX_KEYS, param, steadySize } from '../../shared/experiment/params.ts';
import { type Price, Shop } from '../../shared/experiment/shop.ts';
import { Tally } from '../../shared/experiment/tally.ts';
import { popularity, spreadOver } from '../../shared/experiment/traffic.ts';
import { BloomFilter, bloomGuard } from '../../shared/library/cache/bloom-filter.ts';
import { negativeCache } from '../../shared/library/cache/negative-cache.ts';
import { fixedTtl } from '../../shared/library/cache/ttl.ts';
import { MemoryStore } from '../../shared/library/stores/memory-store.ts';
import { naive } from '../../shared/model/strategies.ts';
import { choice, decimal, duration, integer } from '../../shared/params/fields.ts';

/** Far above any id that the catalogue has or will get. */
const FIRST_ABSENT_ID = 1_000_000_000;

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
  timeout: param.timeout('2s'),
});

const variants: Record<string, Variant & { remembersAbsence?: boolean; filters?: boolean }> = {
  naive: { summary: 'Only what exists is cached.' },
  'negative-cache': { summary: '"Not found" is cached too, briefly.', remembersAbsence: true },
  bloom: { summary: 'A Bloom filter of all ids turns away those that cannot exist.', filters: true },
};

export const penetration = defineCase({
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
  variants,
  metrics: {
    missing_lookups: 'Origin calls for ids that do not exist.',
    shopper_success_rate: "The share of shoppers' requests that succeeded.",
    shopper_p99_wait_ms: "The p99 of shoppers' waits.",
    real_entries_evicted: 'Valid entries of real products that were pushed out of the cache.',
    hidden_products: 'Times that a shopper was told that a real product does not exist.',
    filter_bytes: 'The memory that the Bloom filter takes.',
  },
  headline: { missing_lookups: 'lower', shopper_success_rate: 'higher' },
  size: (params) => ({
    ...steadySize({ ...params, rps: params.rps + params.bot_rps }),
    scaledBy: params.bot_rps > params.rps ? 'bot_rps' : 'rps',
  }),

  async run(experiment, params, variant) {
    const { clock } = experiment;
    const counts = { missing_lookups: 0, real_entries_evicted: 0, hidden_products: 0 };
    const shop = new Shop(experiment, params);
    const cache = shop.cache({
      ttl: negativeCache(variant.remembersAbsence ? params.negative_ttl : 0, fixedTtl(params.ttl)),
      store: new MemoryStore<Price>({
        clock,
        maxEntries: params.capacity,
        onEvict({ value, expiresAt }) {
          if (value !== null && clock.now() < expiresAt) counts.real_entries_evicted++;
        },
      }),
    });
    const filter = new BloomFilter(params.keys + params.new_products, params.false_positives);
    const getPrice = shop.front(variant.filters ? bloomGuard(filter, null, naive(cache)) : naive(cache), (read) => {
      if (Number(read.key) >= FIRST_ABSENT_ID) counts.missing_lookups++;
      return shop.load(read);
    });

    const age = experiment.random('ages');
    for (let id = 0; id < params.keys; id++) {
      filter.add(String(id));
      if (id < params.capacity) shop.warm(cache, id, age() * params.ttl);
    }

    const shoppers = new Tally();
    async function browse(id: number): Promise<void> {
      if ((await getPrice(id)) === null) counts.hidden_products++;
    }
    const nextRealId = popularity(params.keys, 0, experiment.random('shoppers'));
    const nextBotId = popularity(params.bot_ids, 0, experiment.random('bot'));
    await experiment.play(
      { schedule: experiment.schedule(params), tally: shoppers, serve: () => browse(nextRealId()) },
      {
        schedule: experiment.schedule({ ...params, rps: params.bot_rps }, 'the bot'),
        serve: (index) => getPrice(FIRST_ABSENT_ID + (params.bot === 'scan' ? index : nextBotId())),
      },
      {
        schedule: spreadOver(params.new_products, params.duration),
        tally: shoppers,
        serve(index) {
          const id = params.keys + index;
          filter.add(String(id));
          shop.catalogue.add(id);
          return browse(id);
        },
      },
    );
    return {
      ...counts,
      shopper_success_rate: shoppers.successRate,
      shopper_p99_wait_ms: shoppers.waits.percentileMs(99),
      filter_bytes: variant.filters ? filter.bytes : 0,
    };
  },
});
