import { pathToFileURL } from 'node:url';
import { builtFile } from '../shared/system/package-file.ts';

// The library as a user runs it. Run from source, it is slower: tsx names every closure each time that one is made.

const built = (path: string) => import(pathToFileURL(builtFile(`shared/library/${path}`)).href);

export const { createCache }: typeof import('../shared/library/index.ts') = await built('index.ts');

export const { RedisConnection, RedisStore }: typeof import('../shared/library/stores/redis/index.ts') =
  await built('stores/redis/index.ts');

export const { SqliteStore }: typeof import('../shared/library/stores/sqlite/sqlite-store.ts') = await built(
  'stores/sqlite/sqlite-store.ts',
);
