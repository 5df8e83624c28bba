import { join } from 'node:path';
import Database from 'better-sqlite3';
import type { Experiment } from '../../shared/engine/experiment.ts';
import { SqliteStore } from '../../shared/library/stores/sqlite/sqlite-store.ts';
import type { ListableStore } from '../../shared/library/stores/store.ts';
import { uniqueId } from '../../shared/library/time/random.ts';
import { temporaryDirectory } from '../../shared/system/clean-up.ts';
import { startRedis } from '../../shared/system/redis-server.ts';
import type { Params } from './params.ts';
import type { Page } from './protocol.ts';

export type StoreAddress = { path: string } | { url: string; prefix: string };

export async function openStore(address: StoreAddress): Promise<ListableStore<Page> & { close(): void }> {
  if ('path' in address) return new SqliteStore(address.path, { prefix: 'replicas:' });
  const { RedisStore } = await import('../../shared/library/stores/redis/redis-store.ts');
  return new RedisStore(address.url, { prefix: address.prefix });
}

export interface SharedStore {
  address: StoreAddress;
  takeDown(): unknown;
  freeze(): void;
}

export async function provideStore(experiment: Experiment, { store, fault }: Params): Promise<SharedStore> {
  if (store === 'sqlite') {
    const path = join(experiment.own(temporaryDirectory()).path, 'cache.db');
    const run = (sql: string) => void experiment.own(new Database(path)).exec(sql);
    // A file has no server to stop. It is down when its tables are gone, and frozen when a writer never lets go.
    return {
      address: { path },
      takeDown: () => run('DROP TABLE stampede_entries; DROP TABLE stampede_leases'),
      freeze: () => run('BEGIN EXCLUSIVE'),
    };
  }
  const prefix = `stampede:replicas:${uniqueId()}:`;
  const { redisUrl } = experiment.inputs;
  // The user's Redis is borrowed only for runs that will do it no harm.
  const own = redisUrl && !fault.startsWith('store-') ? undefined : experiment.own(await startRedis());
  return {
    address: { url: own?.url ?? (redisUrl as string), prefix },
    takeDown: () => own?.close(),
    freeze: () => void own?.child.kill('SIGSTOP'),
  };
}
