import { RedisConnection } from '../../shared/library/stores/redis/connection.ts';
import { uniqueId } from '../../shared/library/time/random.ts';
import { labStore } from './redis-lab-store.ts';
import type { LabStorage } from './storage.ts';

const FIRST_GENERATION = '0';
/** Longer than any entry is kept, so a lab that falls back to its first generation finds it empty. */
const GENERATION_TTL_MS = 3 * 3_600_000;

const READ_GENERATION = `
  call('PEXPIRE', KEYS[1], ARGV[1])
  return call('GET', KEYS[1])`;

const SWAP_GENERATION = `
  local old = call('GET', KEYS[1])
  call('SET', KEYS[1], ARGV[2], 'PX', ARGV[1])
  return old`;

/**
 * Labs that several servers share. A lab's keys carry its generation, and a reset starts a new one, so that a burst
 * under way on another server cannot write into the fresh lab.
 */
export function redisStorage(url: string): LabStorage {
  const redis = new RedisConnection(url);
  // In hex, no name can reach into another lab's keys.
  const prefixOf = (lab: string) => `stampede:lab:${Buffer.from(lab).toString('hex')}:`;

  async function runOnGeneration(lua: string, lab: string, ...args: string[]): Promise<string> {
    const generation = await redis.script<Buffer | null>(
      lua,
      [`${prefixOf(lab)}generation`],
      [GENERATION_TTL_MS, ...args],
    );
    return generation?.toString() ?? FIRST_GENERATION;
  }

  const open = (lab: string, generation = FIRST_GENERATION) => labStore(redis, `${prefixOf(lab)}${generation}:`);

  return {
    generation: (lab) => runOnGeneration(READ_GENERATION, lab).catch(() => undefined),
    open,
    reset: async (lab) => open(lab, await runOnGeneration(SWAP_GENERATION, lab, uniqueId())).clear(),
    health: () =>
      redis.command('PING').then(
        () => ({ kind: 'redis', state: 'up' }),
        (error: Error) => ({ kind: 'redis', state: 'down', error: error.message }),
      ),
    close: () => redis.close(),
  };
}
