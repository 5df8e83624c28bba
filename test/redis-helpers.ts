import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../shared/system/package-file.ts';
import { replaced, saved } from './caches.ts';
import { scratchDirectory } from './processes.ts';

const example = (name) => readFileSync(packageFile(`examples/redis/${name}`), 'utf8');

/** The helper of the docs, for each client. */
export const HELPERS = { ioredis: example('ioredis/cache.js'), 'node-redis': example('node-redis/cache.js') };

/** The helper with each of these short functions written anew. */
export function withCalls(code, calls) {
  return Object.entries(calls).reduce(
    (all, [name, body]) =>
      replaced(all, new RegExp(`^const ${name} =.*?;$`, 'ms').exec(all)[0], `const ${name} = ${body};`),
    code,
  );
}

/** A project with these files, in which the Redis clients are installed. */
export function projectWith(files) {
  const directory = scratchDirectory();
  symlinkSync(packageFile('node_modules'), join(directory, 'node_modules'), 'junction');
  for (const [name, code] of Object.entries({ 'package.json': '{ "type": "module" }', ...files }))
    saved(code, name, directory);
  return directory;
}

/** The path of the docs' adapter, beside this helper. */
export const adapterOf = (helper) =>
  join(projectWith({ 'cache.js': helper, 'adapter.js': example('ioredis/adapter.js') }), 'adapter.js');
