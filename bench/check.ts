import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { percentile } from '../shared/stats/numbers.ts';
import { packageFile } from '../shared/system/package-file.ts';
import { atMost, type Bench, elapsedMs, shown } from './bench.ts';

const ROUNDS = 5;

/** The same design three times, which passes every check and so is given them all. */
const HELPERS = {
  store: 'examples/exercise/9-fleet.js',
  ioredis: 'examples/redis/ioredis/adapter.js',
  'node-redis': 'examples/redis/node-redis/adapter.js',
};

const check = (file: string) =>
  promisify(execFile)(process.execPath, [packageFile('bin/stampede.js'), 'check', packageFile(file), '--strict']);

/** The whole command, as a user waits for it. The files take turns, and each is given its median. */
export const benchCheck: Bench = async () => {
  const files = [...Object.values(HELPERS), 'examples/caches/create-cache.js'];
  const times = files.map((): number[] => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [at, file] of files.entries()) times[at]?.push(await elapsedMs(() => check(file)));
  }
  const [inMemory = 0, ioredis = 0, nodeRedis = 0, createCache = 0] = times.map((each) => percentile(each, 50));
  return [
    shown('a helper on the store, which is in memory', inMemory, ' ms'),
    atMost('  the same design on ioredis', ioredis / inMemory, 3),
    atMost('  and on node-redis', nodeRedis / inMemory, 3),
    shown('  createCache with its RedisStore', createCache / inMemory, '×'),
  ];
};
