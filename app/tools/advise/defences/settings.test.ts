import { expect, test } from 'vitest';
import * as library from '../../../../shared/library/index.ts';
import { readDocument } from '../../../../shared/model/scenario/document.ts';
import { patched } from '../../../../shared/model/scenario/patch.ts';
import { offersFor } from './index.ts';
import { settingsOf } from './settings.ts';

const web = { rps: 100, keys: 1000, cost: '20ms', timeout: '1s', retry: { times: 2 } };
const FILES = [
  {
    traffic: { web: { ...web, writes: 0.01 }, bots: { ...web, absent: true } },
    app: { replicas: 4, pool: 20, workers: 50 },
    shared_cache: { ttl: '1m' },
    origin: { cores: 2 },
    events: [{ at: '5s', do: 'crash', for: '2s' }],
  },
  { traffic: { web }, app: { local_cache: { ttl: '10s' } }, origin: { pool: 5 } },
  { traffic: { web }, edge_cache: { ttl: '10s' }, origin: { cores: 2, pool: 50 } },
];

const scenarioOf = (file) => readDocument({ duration: '1m', ...file }).variants.get('as-is');
const offered = FILES.flatMap((file) =>
  offersFor(scenarioOf(file)).map(({ name, at }) => {
    const defence = at(1);
    return { name, ...defence, settings: settingsOf([defence], scenarioOf(patched(file, defence.changes))) };
  }),
);

/** What the lines leave to the application. */
function application() {
  const call = async () => 'value';
  class Pool {
    totalCount = 0;
    idleCount = 0;
    waitingCount = 0;
    query = call;
  }
  function RedisStore() {
    return new library.MemoryStore();
  }
  const plain = { key: 'key', sql: '', redis: {}, costMs: 1, ttlMs: 1000, pressure: { queued: 0, backlogMs: 0 } };
  const cache = library.createCache({ ttlMs: 1000 });
  return { ...library, ...plain, Pool, RedisStore, cache, pool: new Pool(), call, load: call, readAgainAndLoad: call };
}

test('every defence is offered for one of these files', () => {
  expect([...new Set(offered.map(({ name }) => name))].sort().join(' ')).toBe(
    'backoff bigger-pool bloom-filter breaker fleet-lock jitter local-cache max-loads more-cores more-workers negative-cache no-retries request-collapsing shedding single-flight smaller-pool soft-ttl stale-on-write standby statement-timeout',
  );
});

test.each(
  offered.filter(({ settings }) => settings.some(({ where }) => /createCache|library|gateway|pg$/.test(where))),
)('the JavaScript for $name runs against the library', async ({ settings }) => {
  const lines = settings.filter(({ where }) => !/nginx|PostgreSQL|PgBouncer|memcached|Redis/.test(where));
  const names = application();
  const run = new Function(
    ...Object.keys(names),
    `return async () => { ${lines.map(({ code }) => code).join('\n')} return 'ran'; }`,
  );
  expect(await run(...Object.values(names))()).toBe('ran');
});

test('a soft TTL says that refreshes must be shared, and its createCache line has the same times', () => {
  const { step, settings } = offered.find(({ name }) => name === 'soft-ttl');
  expect(step).toContain('only one refresh of a key at a time');
  expect(settings[0].code).toContain('ttlMs: 60000, softTtlMs: 36000');
});

test('a createCache line keeps the soft TTL and the jitter that the cache already has', () => {
  const file = {
    traffic: { web },
    shared_cache: { ttl: '100s', soft_ttl: '50%', jitter: '25%' },
    origin: { cores: 2 },
  };
  const [{ code }] = settingsOf([{ cacheOptions: {} }], scenarioOf(file));
  expect(code).toContain('ttlMs: 125000, softTtlMs: 62500, jitter: 0.4');
});

test('a cache is not offered for the one key that a file without a cache has by default', () => {
  const namesFor = (keys) =>
    offersFor(scenarioOf({ traffic: { web: { ...web, keys } }, origin: { cores: 1 } })).map(({ name }) => name);
  expect([1, 100].map((keys) => namesFor(keys).includes('local-cache'))).toEqual([false, true]);
});
