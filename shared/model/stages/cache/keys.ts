import type { z } from 'zod';
import {
  decimal,
  flag,
  group,
  jitter,
  limit,
  oneOf,
  type Parsed,
  PERCENT_JSON,
  readPercent,
  readTime,
  share,
  TIME_JSON,
  time,
  ttl,
  value,
  whole,
} from '../../scenario/values.ts';
import { MAX_KEYS } from '../clients/keys.ts';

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

const invalidation = group({
  delay: time(0).prefault('0s').describe('How long a message takes.'),
  lost: share().prefault(0).describe('The share of messages that never arrive.'),
}).optional();

const edgeCache = group({
  ...cacheKeys,
  coalesce: oneOf('none', 'location')
    .prefault('none')
    .describe(
      'With location, the requests for one page at one location share a fetch. CDNs call it request collapsing.',
    ),
  locations: whole(1, 1000).prefault(1).describe('How many locations there are. Each has its own entries.'),
  invalidation: invalidation.describe('A write purges the page at every location, and not only at its own.'),
});

const localCache = group({
  ...cacheKeys,
  invalidation: invalidation.describe('A replica that writes tells the others.'),
});

const sharedCache = group({
  ...cacheKeys,
  latency: time(0, 60_000).prefault('0s').describe('A round trip to it.'),
  timeout: time(1, 60_000).optional().describe('How long a replica waits for it, before it goes on without.'),
  pause: time(0).prefault('0s').describe('How long a replica leaves it alone after a failure.'),
  lease: time(10)
    .prefault('5s')
    .describe('Under coalesce: fleet, how long a replica that dies keeps the others waiting.'),
  on_write: oneOf('delete', 'stale')
    .prefault('delete')
    .describe('With stale, a write leaves the old entry there, and it is served while one refresh runs.'),
  standby: flag().prefault(false).describe('After a crash, a warm copy takes over, in place of an empty server.'),
  connections: limit(1, 1_000_000)
    .prefault('unlimited')
    .describe('Each request holds one until it ends. One that finds none goes to the origin.'),
  nodes: whole(1, 64).prefault(1).describe('How many nodes the keys are spread over.'),
  node_rps: limit(1, 10_000_000).prefault('unlimited').describe('Commands a second that one node can serve.'),
  create_cache: flag().prefault(false).describe("Each replica reads it through the library's createCache."),
  server: oneOf('simulated', 'redis').prefault('simulated').describe('In a live run, redis starts a real Redis.'),
});

export const edgeCacheKeys = { edge_cache: edgeCache.optional().describe('A CDN or proxy in front of the replicas.') };
export const localCacheKeys = { local_cache: localCache.optional().describe('A cache in the memory of each replica.') };
export const sharedCacheKeys = {
  shared_cache: sharedCache.optional().describe('A cache that all replicas use, such as Redis.'),
};
/** At the top of the file, for caches that have none of their own. */
export const cacheDefaultKeys = { start: start.prefault('steady'), coalesce: coalesce.prefault('none') };

export type CacheDefaults = Parsed<typeof cacheDefaultKeys>;
export type Coalesce = z.output<typeof coalesce> | z.output<typeof edgeCache>['coalesce'];
export type CacheSettings = Omit<Parsed<typeof cacheKeys>, 'coalesce'> &
  Partial<Omit<z.output<typeof edgeCache>, 'coalesce'> & Omit<z.output<typeof sharedCache>, 'coalesce'>> & {
    coalesce?: Coalesce;
  };
