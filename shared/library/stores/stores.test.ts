import { join } from 'node:path';
import { closedAfterTest, scratchDirectory } from '../../../test/processes.ts';
import { storeContract } from '../../../test/store-contract.ts';
import { MemoryStore } from '../index.ts';
import { SqliteStore } from './sqlite/sqlite-store.ts';

storeContract('memory', async () => (options) => new MemoryStore({ maxEntries: options?.maxEntries }));

storeContract('SQLite', async () => {
  const path = join(scratchDirectory(), 'cache.db');
  return (options) => closedAfterTest(new SqliteStore(path, { prefix: 'test:', ...options }));
});
