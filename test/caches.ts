import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { packageFile } from '../shared/system/package-file.ts';
import { scratchDirectory } from './processes.ts';

export const exercisePath = (name) => packageFile(`examples/exercise/${name}.js`);
export const exerciseCode = (name) => readFileSync(exercisePath(name), 'utf8');

// Lines of the exercise's solutions that tests replace, to introduce a bug.
export const JOIN_FLIGHT = 'return flights.get(key) ?? fly(key);';
export const END_FLIGHT = '.finally(() => isCurrent() && flights.delete(key))';
export const SECOND_READ =
  'const cached = await store.get(key);\n    if (cached !== undefined) return cached;\n    const value';
export const RELEASE_LOCK = 'if (await isMine()) await store.delete(lock);';

/** The code, with each text replaced by the one after it. */
export function replaced(code, text, other, ...more) {
  if (text === undefined) return code;
  expect(code).toContain(text);
  return replaced(
    code.replace(text, () => other),
    ...more,
  );
}

/** The same for a solution of the exercise. */
export const edited = (name, ...edits) => replaced(exerciseCode(name), ...edits);

/** The names of the checks that failed. */
export const failed = (results) => results.filter(({ failure }) => failure).map(({ name }) => name);

export function saved(code, name = 'cache.mjs', directory = scratchDirectory()) {
  writeFileSync(join(directory, name), code);
  return join(directory, name);
}
