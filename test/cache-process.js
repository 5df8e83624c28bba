// A user's program, on the built package: it answers `get` and `invalidate` messages from the test.

import { setTimeout as delay } from 'node:timers/promises';
import { createCache } from 'stampede-lab';
import { RedisStore } from 'stampede-lab/redis';
import { SqliteStore } from 'stampede-lab/sqlite';

const { path, url, leaseMs } = JSON.parse(process.argv[2]);
const cache = createCache({
  ttlMs: 60_000,
  leaseMs,
  store: path ? new SqliteStore(path, { prefix: 'test:' }) : new RedisStore(url, { prefix: 'test:' }),
  onError() {},
});

process.on('message', async ({ id, action, value, ms }) => {
  const load = async () => {
    process.send({ loading: value });
    await delay(ms);
    if (value === 'fails') throw new Error('down');
    return value;
  };
  process.send({ id, answer: await (action === 'get' ? cache.get('k', load).catch(String) : cache.invalidate('k')) });
});
await cache.get('warm-up', () => 0);
process.send({ id: 0 });
