import { z } from 'zod';
import { breaker, jitter, MAX_KEYS, traffic, ttl } from './traffic-schema.ts';
import {
  decimal,
  flag,
  group,
  limit,
  named,
  oneOf,
  PERCENT_JSON,
  readPercent,
  readTime,
  share,
  TIME_JSON,
  time,
  value,
  whole,
} from './values.ts';

// One system, its traffic and what happens to it. Validation and the JSON Schema both derive from this.

const start = oneOf('steady', 'cold', 'together').describe(
  'What a cache holds at first: as after a long time at the first rate, nothing, or every key, all loaded at once.',
);
const coalesce = oneOf('none', 'replica', 'fleet', 'lock', 'lock-no-recheck').describe(
  'Who shares a load: nobody, the callers in one replica, or all replicas. The locks are within one replica.',
);

const softTtl = value<{ share: number; ms?: undefined } | { share?: undefined; ms: number }>(
  'a time with a unit, or a share of the TTL such as 60%',
  { anyOf: [TIME_JSON, PERCENT_JSON] },
  (written) => {
    const [part, ms] = [readPercent(written), readTime(written)];
    return part && part <= 1 ? { share: part } : ms ? { ms } : undefined;
  },
);

const cacheKeys = {
  ttl: ttl.prefault('unlimited').describe('How long an entry is valid.'),
  capacity: limit(1, 100_000_000)
    .prefault('unlimited')
    .describe('How many entries it holds. The least recently used goes first.'),
  jitter: jitter.optional().describe('Spreads the TTLs: by a share either way, or by adding up to a time.'),
  soft_ttl: softTtl.optional().describe('After this age, an entry is served at once and refreshed in the background.'),
  negative_ttl: time(0).prefault('0s').describe('How long "not found" is remembered.'),
  coalesce: coalesce.optional(),
  start: start.optional(),
  xfetch: decimal(0.1, 100).optional().describe('Readers volunteer at random to reload early. This is β; try 1.'),
  refresh_ahead: group({
    every: time(0.01).describe('The time between refreshes.'),
    keys: whole(1, MAX_KEYS).prefault(1).describe("How many of each traffic's most popular keys."),
  })
    .optional()
    .describe('Each replica reloads the hottest keys on a timer.'),
};

const localCache = group({
  ...cacheKeys,
  invalidation: group({
    delay: time(0).prefault('0s').describe('How long a message takes.'),
    lost: share().prefault(0).describe('The share of messages that never arrive.'),
  })
    .optional()
    .describe('A replica that writes tells the others.'),
});

const sharedCache = group({
  ...cacheKeys,
  latency: time(0, 60_000).prefault('0s').describe('A round trip to it.'),
  timeout: time(1, 60_000).optional().describe('How long a replica waits for it, before it goes on without.'),
  pause: time(0).prefault('0s').describe('How long a replica leaves it alone after a failure.'),
  lease: time(10)
    .prefault('5s')
    .describe('Under coalesce: fleet, how long a replica that dies keeps the others waiting.'),
  standby: flag().prefault(false).describe('After a crash, a warm copy takes over, in place of an empty server.'),
  connections: limit(1, 1_000_000)
    .prefault('unlimited')
    .describe('Each request holds one until it ends. One that finds none goes to the origin.'),
  nodes: whole(1, 64).prefault(1).describe('How many nodes the keys are spread over.'),
  node_rps: limit(1, 10_000_000).prefault('unlimited').describe('Commands a second that one node can serve.'),
  create_cache: flag().prefault(false).describe("Each replica reads it through the library's createCache."),
  server: oneOf('simulated', 'redis').prefault('simulated').describe('In a live run, redis starts a real Redis.'),
});

const app = group({
  replicas: whole(1, 1000).prefault(1).describe('How many instances of the application there are.'),
  balance: oneOf('random', 'round-robin').prefault('random').describe('How an attempt finds its replica.'),
  local_cache: localCache.optional().describe('A cache in the memory of each replica.'),
  pool: limit(1, 1_000_000)
    .prefault('unlimited')
    .describe("Each replica's connections to the origin. Calls queue for them."),
  max_loads: limit(1, 1_000_000)
    .prefault('unlimited')
    .describe('Each replica refuses calls to the origin beyond this many.'),
  timeout: time(1).optional().describe('How long a replica waits for the origin. A later answer is not stored.'),
  breaker: breaker
    .optional()
    .describe('Each replica stops calling the origin for a while, after several calls have failed.'),
  fallback: flag().prefault(false).describe('A refusal becomes a degraded page.'),
  bloom_filter: group({
    false_positives: share(0.0001, 0.5).prefault(0.01).describe('The share of absent keys that get through.'),
  })
    .optional()
    .describe('A filter of all keys turns away those that cannot exist.'),
});

const origin = group({
  pool: limit(1, 1_000_000).describe('How many calls it runs at once, for all replicas.'),
  queue: limit(1, 1_000_000).prefault('unlimited').describe('How many calls may wait. The rest are refused.'),
  reserve: group({
    from: whole(1, 1_000_000).describe('The length of the queue from which other calls are refused.'),
    cheaper_than: time(0.001).optional().describe('Keeps it for calls that cost less, in place of priority traffic.'),
  })
    .optional()
    .describe('Keeps the back of the queue for priority traffic, or for cheap calls.'),
  deadline: time(1).optional().describe('A call that would not finish within this time is refused.'),
});

const event = group({
  at: time(0).describe('When it happens.'),
  do: oneOf('flush', 'crash', 'stall', 'slow', 'deploy'),
  target: oneOf('shared_cache', 'local_cache', 'origin', 'replica').optional().describe('What it happens to.'),
  for: time(0).optional().describe('How long a crash, a stall or a slow spell lasts.'),
  factor: decimal(1, 10_000).optional().describe('How many times longer each call takes.'),
  batch: whole(1, 1000).optional().describe('How many replicas a deploy restarts at a time. Default: all.'),
  every: time(0).optional().describe('The time from one batch to the next.'),
});

export const systemKeys = {
  duration: time(1).describe('How long requests keep arriving.'),
  traffic: named(traffic, 20).describe('Each kind of request, under a name of your choice.'),
  app: app.prefault({}).describe('The application between the clients and the origin.'),
  shared_cache: sharedCache.optional().describe('A cache that all replicas use, such as Redis.'),
  origin: origin.describe('The database or service behind the caches.'),
  events: z
    .array(event, 'needs a list under it, with a "-" before each event.')
    .max(100, 'has over 100 events.')
    .prefault([]),
  start: start.prefault('steady'),
  coalesce: coalesce.prefault('none'),
};

export const scenarioSchema = group(systemKeys);

export type Scenario = z.output<typeof scenarioSchema>;
export type WrittenScenario = z.input<typeof scenarioSchema>;
export type ScenarioEvent = Scenario['events'][number];
export type LocalCacheSettings = NonNullable<Scenario['app']['local_cache']>;
export type SharedCacheSettings = NonNullable<Scenario['shared_cache']>;
export type CacheSettings = z.output<z.ZodObject<typeof cacheKeys>>;
