import { z } from 'zod';
import { bloomFilterKeys } from '../stages/bloom-filter.ts';
import { cacheDefaultKeys, edgeCacheKeys, localCacheKeys, sharedCacheKeys } from '../stages/cache/keys.ts';
import { traffic } from '../stages/clients/keys.ts';
import { fallbackKeys } from '../stages/fallback.ts';
import { guardKeys } from '../stages/guards.ts';
import { originKeys } from '../stages/origin/keys.ts';
import { poolKeys } from '../stages/pool.ts';
import { replicaKeys } from '../stages/replicas/stage.ts';
import { workerKeys } from '../stages/workers.ts';
import { eventSchema } from './events.ts';
import { group, named, time } from './values.ts';

// The place of each stage's keys in a file. Validation and the JSON Schema both derive from this.

const app = group({
  ...replicaKeys,
  ...workerKeys,
  ...localCacheKeys,
  ...poolKeys,
  ...guardKeys,
  ...fallbackKeys,
  ...bloomFilterKeys,
});

export const systemKeys = {
  duration: time(1).describe('How long requests keep arriving.'),
  traffic: named(traffic, 20).describe('Each kind of request, under a name of your choice.'),
  ...edgeCacheKeys,
  app: app.prefault({}).describe('The application between the clients and the origin.'),
  ...sharedCacheKeys,
  ...originKeys,
  events: z
    .array(eventSchema, 'needs a list under it, with a "-" before each event.')
    .max(100, 'has over 100 events, which is the limit.')
    .prefault([])
    .describe('What happens during the run, such as a flush or a crash.'),
  ...cacheDefaultKeys,
};

export const scenarioSchema = group(systemKeys);

export type WrittenScenario = z.input<typeof scenarioSchema>;
export type ParsedScenario = z.output<typeof scenarioSchema>;

/** One system, its traffic and what happens to it, with every default filled in. */
export interface Scenario extends ParsedScenario {
  phases: this[];
  since: number;
}
