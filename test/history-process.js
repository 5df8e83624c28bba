// One process of a service, on the built package. It plays seeded reads and writes, and counts the reads that got an
// older version than an invalidation had removed before they began. Two files stand for the database and the record.

import { appendFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import Redis from 'ioredis';
import { createCache, seededRandom } from 'stampede-lab';
import { RedisStore } from 'stampede-lab/redis';
import { SqliteStore } from 'stampede-lab/sqlite';

const { path, url, directory, seed, index } = JSON.parse(process.argv[2]);
const options = { prefix: 'test:' };
const store = path ? new SqliteStore(path, options) : new RedisStore(index % 2 ? new Redis(url) : url, options);
const cache = createCache({ ttlMs: 200, softTtlMs: 100, store, onError() {} });
const random = seededRandom(seed, `process ${index}`);

// A version is the size of a file, which any process can read in one step.
const versionIn = (name) => statSync(join(directory, name), { throwIfNoEntry: false })?.size ?? 0;
const advance = (name) => appendFileSync(join(directory, name), '.');
const counts = { reads: 0, outdated: 0 };

async function read() {
  const key = `k${Math.floor(random() * 3)}`;
  const oldestAllowed = versionIn(`${key}.invalidated`);
  const version = await cache.get(key, () => delay(40 * random(), versionIn(key)));
  counts.reads++;
  if (version < oldestAllowed) counts.outdated++;
}

// Each key has one writer, so the record never runs ahead of an invalidation that is still under way.
async function write(key) {
  for (let count = 0; count < 60; count++) {
    await delay(60 * random());
    advance(key);
    await cache.invalidate(key);
    advance(`${key}.invalidated`);
  }
}

let isOver = false;
const reads = [];
write(`k${index}`).then(() => {
  isOver = true;
});
while (!isOver) {
  reads.push(read());
  await delay(2 * random());
}
await Promise.all(reads);
console.log(JSON.stringify(counts));
process.exit();
