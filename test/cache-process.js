// A user's program, on the built package: it calls its cache as the test's messages tell it to.

import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { createCache } from 'stampede-lab';
import { RedisStore } from 'stampede-lab/redis';
import { SqliteStore } from 'stampede-lab/sqlite';

const { path, url, ...options } = JSON.parse(process.argv[2]);
const cache = createCache({
  ttlMs: 60_000,
  ...options,
  store: path ? new SqliteStore(path, { prefix: 'test:' }) : new RedisStore(url, { prefix: 'test:' }),
  onError() {},
});

process.on('message', async ({ id, action, value, ms }) => {
  if (action === 'answer') return process.emit('answer');
  const load = async () => {
    process.send({ loading: value });
    await (ms === 'until told' ? once(process, 'answer') : delay(ms));
    if (value === 'fails') throw new Error('down');
    return value;
  };
  process.send({ id, answer: await (action === 'get' ? cache.get('k', load).catch(String) : cache[action]('k')) });
});
await cache.get('warm-up', () => 0);
process.send({ id: 0 });
