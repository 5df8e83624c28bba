import type { z } from 'zod';
import { valueSchema } from '../../../params/value-schema.ts';
import { DURATION_TEXT, PERCENT_TEXT, readDuration, readPercent } from '../../../params/value-types.ts';
import {
  decimalNumber,
  flag,
  fraction,
  group,
  jitterValue,
  oneOf,
  type Parsed,
  time,
  ttl,
  wholeNumber,
  wholeOrUnlimited,
} from '../../scenario/values.ts';
import { MAX_KEYS } from '../clients/keys.ts';

const start = oneOf('steady', 'cold', 'together').describe(
  'What a cache holds at the start. With steady it is warm, as after a long time at the initial rate. With cold it is empty, and with together it has every key, all loaded at once.',
);
const coalesce = oneOf('none', 'replica', 'fleet', 'lock', 'lock-no-recheck').describe(
  'Which concurrent misses on a key share one load: none, those in one replica, or those in all replicas (fleet). With lock and lock-no-recheck, the callers in each replica take a lock instead.',
);

const softTtl = valueSchema<{ share: number; ms?: undefined } | { share?: undefined; ms: number }>({
  accepts: 'a duration with a unit, or a percentage of the TTL such as 60%',
  forms: [DURATION_TEXT, PERCENT_TEXT],
  read(written) {
    const [share, ms] = [readPercent(written), readDuration(written)];
    return share && share <= 1 ? { share } : ms ? { ms } : undefined;
  },
});

const cacheKeys = {
  ttl: ttl.prefault('unlimited').describe('How long an entry is valid.'),
  capacity: wholeOrUnlimited(1, 100_000_000)
    .prefault('unlimited')
    .describe('How many entries it holds. The least recently used entry is evicted first.'),
  jitter: jitterValue
    .optional()
    .describe(
      'Randomises each TTL. A percentage varies it up or down by that much, and a duration adds up to that much.',
    ),
  soft_ttl: softTtl.optional().describe('After this age, an entry is served at once and refreshed in the background.'),
  negative_ttl: time(0).prefault('0s').describe('How long "not found" is remembered.'),
  coalesce: coalesce.optional(),
  start: start.optional(),
  xfetch: decimalNumber(0.1, 100)
    .optional()
    .describe('Turns on probabilistic early expiration (XFetch). The value is its β, and 1 is usual.'),
  refresh_ahead: group({
    every: time(0.01).describe('The time between refreshes.'),
    keys: wholeNumber(1, MAX_KEYS)
      .prefault(1)
      .describe('How many of the most popular keys to refresh, for each kind of traffic.'),
  })
    .optional()
    .describe('Each replica reloads the hottest keys on a timer.'),
};

const invalidation = group({
  delay: time(0).prefault('0s').describe('How long an invalidation message takes to arrive.'),
  lost: fraction().prefault(0).describe('The share of messages that never arrive.'),
}).optional();

const edgeCache = group({
  ...cacheKeys,
  coalesce: oneOf('none', 'location')
    .prefault('none')
    .describe(
      'With location, the requests for one page at one location share a fetch. CDNs call it request collapsing.',
    ),
  locations: wholeNumber(1, 1000).prefault(1).describe('How many locations there are. Each has its own entries.'),
  invalidation: invalidation.describe('A write purges the page at every location, and not only at its own.'),
});

const localCache = group({
  ...cacheKeys,
  invalidation: invalidation.describe(
    'After a write, the replica sends an invalidation message to the other replicas.',
  ),
});

const sharedCache = group({
  ...cacheKeys,
  latency: time(0, 60_000).prefault('0s').describe('The round-trip time to the cache.'),
  timeout: time(1, 60_000)
    .optional()
    .describe('How long a replica waits for the cache before it goes to the origin instead.'),
  pause: time(0).prefault('0s').describe('How long a replica bypasses the cache after a command has failed.'),
  lease: time(10)
    .prefault('5s')
    .describe('With coalesce: fleet, how long the lock on a key lasts after its holder has died.'),
  on_write: oneOf('delete', 'stale')
    .prefault('delete')
    .describe(
      'Whether a write deletes the cached entry, or marks it stale so that it is served while one refresh runs.',
    ),
  standby: flag()
    .prefault(false)
    .describe('Whether a warm standby takes over after a crash, instead of an empty server.'),
  connections: wholeOrUnlimited(1, 1_000_000)
    .prefault('unlimited')
    .describe(
      'The limit on connections to the cache. A request holds one until it ends, and goes to the origin if none is free.',
    ),
  nodes: wholeNumber(1, 64).prefault(1).describe('How many nodes the keys are spread over.'),
  node_rps: wholeOrUnlimited(1, 10_000_000)
    .prefault('unlimited')
    .describe('Commands a second that one node can serve.'),
  create_cache: flag()
    .prefault(false)
    .describe("Whether each replica reads the cache through the library's createCache."),
  server: oneOf('simulated', 'redis')
    .prefault('simulated')
    .describe('With redis, a live run starts a real Redis server and uses that.'),
});

export const edgeCacheKeys = { edge_cache: edgeCache.optional().describe('A CDN or proxy in front of the replicas.') };
export const localCacheKeys = { local_cache: localCache.optional().describe('A cache in the memory of each replica.') };
export const sharedCacheKeys = {
  shared_cache: sharedCache.optional().describe('A cache that all replicas use, such as Redis.'),
};
/** These keys are at the top of the file, and are the defaults for every cache. */
export const cacheDefaultKeys = { start: start.prefault('steady'), coalesce: coalesce.prefault('none') };

export type CacheDefaults = Parsed<typeof cacheDefaultKeys>;
export type Coalesce = z.output<typeof coalesce> | z.output<typeof edgeCache>['coalesce'];
export type ScenarioCacheSettings = Omit<Parsed<typeof cacheKeys>, 'coalesce'> &
  Partial<Omit<z.output<typeof edgeCache>, 'coalesce'> & Omit<z.output<typeof sharedCache>, 'coalesce'>> & {
    coalesce?: Coalesce;
  };
