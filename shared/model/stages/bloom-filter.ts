import { BloomFilter } from '../../library/cache/bloom-filter.ts';
import { fraction, group, type Parsed } from '../scenario/values.ts';
import { keysOf } from './clients/rates.ts';
import { totalOf } from './flow.ts';
import type { BaseScenario, Part, Stage } from './stage.ts';

export const bloomFilterKeys = {
  bloom_filter: group({
    false_positives: fraction(0.0001, 0.5)
      .prefault(0.01)
      .describe('The share of nonexistent keys that the filter lets through.'),
  })
    .optional()
    .describe('A Bloom filter of all keys, which answers "not found" without calling the origin.'),
};

type Scenario = BaseScenario & { app: Parsed<typeof bloomFilterKeys> };

/** Every replica has a copy of the filter, and a new key is added to it before anyone can ask for that key. */
export const bloomFilter: Stage<Scenario, Part & { filter: BloomFilter }> = {
  name: 'bloom_filter',
  isIn: ({ app }) => app.bloom_filter !== undefined,
  facts: () => ['a Bloom filter'],
  build({ app, duration }, { flows, observer }) {
    const existing = flows.filter(({ settings }) => !settings.absent);
    const keys = totalOf(existing, ({ settings }) => keysOf(settings, duration));
    const filter = new BloomFilter(Math.max(1, keys), app.bloom_filter?.false_positives as number);
    for (const flow of existing) {
      if (flow.settings.keys === Infinity) flow.onNewKey = (key) => filter.add(key);
      else for (let id = 0; id < flow.settings.keys; id++) filter.add(flow.keyOf(id));
    }
    return {
      filter,
      connect(host, connectNext) {
        const next = connectNext(host);
        return async (request) => {
          if (request.isWrite || filter.mightContain(request.key)) return await next(request);
          observer.turnedAway?.(request);
          return null;
        };
      },
    };
  },
};
