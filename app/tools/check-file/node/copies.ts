import { createRequire, register } from 'node:module';
import { pathToFileURL } from 'node:url';
import type { Locate } from '../uncheckable-error.ts';
import { importOrExplain } from './import-fault.ts';
import { ownFilesOf } from './own-files.ts';

const isRedisClient = (value: unknown) => typeof Object(value).sendCommand === 'function';

/** Each copy has its own variables in all the user's files, as a process would. Libraries are loaded once. */
export function copyImporter(path: string, locate: Locate): (copy: number) => Promise<{ default?: unknown }> {
  register('./copy-hooks.js', import.meta.url, { data: path });
  const isOwn = ownFilesOf(path);
  const { cache } = createRequire(path);
  const usualGlobals = new Set(Reflect.ownKeys(globalThis));
  return (copy) => {
    // CommonJS goes by the path alone, and must forget it.
    for (const file of Object.keys(cache).filter(isOwn)) delete cache[file];
    // Many a module keeps its client on globalThis, to outlive a development server's reloads.
    for (const name of Reflect.ownKeys(globalThis).filter((each) => !usualGlobals.has(each)))
      if (isRedisClient(Reflect.get(globalThis, name))) Reflect.deleteProperty(globalThis, name);
    const url = `${pathToFileURL(path)}?copy=${copy}`;
    return copy === 0 ? importOrExplain(url, locate) : import(url);
  };
}
