import { expect, test } from 'vitest';
import { liveClock } from '../../shared/library/index.ts';
import { testRedis } from '../../test/redis.ts';
import { labStore } from './redis-lab-store.ts';
import { LAB_LIMITS } from './settings.ts';

test('a lab on Redis is bounded, and is cleared even if its list was evicted', async () => {
  const { redis, keys } = await testRedis();
  const store = labStore(redis, 'lab:');
  const storedAt = liveClock.now();
  const entry = { value: 'v', storedAt, staleAt: storedAt + 60_000, expiresAt: storedAt + 60_000 };
  for (let id = 0; id < LAB_LIMITS.entriesPerLab + 20; id++) await store.set(`k${id}`, entry);
  expect([(await store.entries()).length, (await keys()).length]).toEqual([
    LAB_LIMITS.entriesPerLab,
    LAB_LIMITS.entriesPerLab + 1,
  ]);
  await redis.command('DEL', 'lab:index');
  await store.clear();
  expect(await keys()).toEqual([]);
});
