import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { packageFile } from '../shared/system/package-file.ts';
import { scratchDirectory } from './processes.ts';

export const exercisePath = (name) => packageFile(`examples/exercise/${name}.js`);
export const exerciseCode = (name) => readFileSync(exercisePath(name), 'utf8');

/** A solution of the exercise, with each text replaced by the one after it. */
export function edited(name, ...edits) {
  let code = exerciseCode(name);
  for (let at = 0; at < edits.length; at += 2) {
    expect(code).toContain(edits[at]);
    code = code.replace(edits[at], () => edits[at + 1]);
  }
  return code;
}

export function saved(code, name = 'cache.mjs', directory = scratchDirectory()) {
  writeFileSync(join(directory, name), code);
  return join(directory, name);
}
