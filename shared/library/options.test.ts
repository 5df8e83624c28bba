import { expect, test } from 'vitest';
import * as library from './index.ts';

const { createCache, MemoryStore, liveClock: clock } = library;
const context = () => library.cacheContext({ clock, store: new MemoryStore(), ttl: library.fixedTtl(1000) });
const cache = createCache({ ttlMs: 1000 });
const load = () => 'v';

test.each([
  ['cache.get: the option name ttl must be one of ttlMs', () => cache.get('k', load, { ttl: 20 })],
  ['cache.get: the options must be an object, not 20', () => cache.get('k', load, 20)],
  ['ttlMs must be a finite number', () => cache.get('k', load, { ttlMs: '20' })],
  ['its result must be a finite number', () => cache.get('k', load, { ttlMs: () => undefined })],
  ['signal must be an AbortSignal', () => cache.get('k', load, { signal: new AbortController() })],
  ['needs a load function', () => cache.get('k')],
  ['cache.set: the option name ttl must be one of', () => cache.set('k', 1, { ttl: 20 })],
  ['maxLoads must be a whole number', () => createCache({ ttlMs: 1000, maxLoads: 0 })],
  ['MemoryStore: the option name max must be one of', () => new MemoryStore({ max: 5 })],
  ['exponentialBackoff: the option name base must be one of', () => library.exponentialBackoff({ base: 10 })],
  ['fullJitter: baseMs must be', () => library.fullJitter({})],
  ['retry: backoff must be a function', () => library.retry({}, load)],
  [
    'retry: the option name attempts must be one of',
    () => library.retry({ backoff: library.immediate(), attempts: 2 }, load),
  ],
  ['breaker: failures must be', () => library.breaker({ failures: Number.NaN })],
  ['withDeadline: ms must be', () => library.withDeadline(clock, undefined, Promise.resolve())],
  ['xfetch: costMs must be', () => library.xfetch({ beta: 1 })],
  ['distributedLock: maxWaitMs must be', () => library.distributedLock(context(), { leaseMs: 100 })],
  ['refreshAhead: everyMs must be', () => library.refreshAhead(context(), { key: 'k', load }, { onError() {} })],
  ['softTtl: onError must be', () => library.softTtl(context(), load, {})],
  ['cacheContext: ttl must be a function', () => library.cacheContext({ ...context(), ttl: 1000 })],
  ['jitterAround: fraction must be', () => library.jitterAround(1000, 25)],
  ['priorityFirst: reservedFrom must be', () => library.priorityFirst(100)],
])('refused: %s', (message, call) => expect((async () => call())()).rejects.toThrow(message));

test.each([
  library.fixedBackoff,
  library.exponentialBackoff,
  library.exponentialJitter,
  library.equalJitter,
  library.fullJitter,
  library.decorrelatedJitter,
])('%o needs only its base', (make) => expect(make({ baseMs: 10 })(2, 10)).toSatisfy((ms) => ms >= 0 && ms <= 50));
