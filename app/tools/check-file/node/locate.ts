import { dirname, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Locate } from '../uncheckable-error.ts';
import { ownFilesOf } from './own-files.ts';

/** An ES module's frame has a URL, and a CommonJS module's a path. */
const FRAME = /(?:\(|at (?:async )?)(file:\/\/.+?|(?:\/|[A-Z]:\\).+?):(\d+):\d+\)?$/gm;

export function locatorFor(path: string): Locate {
  const isOwn = ownFilesOf(path);
  return (stack) => {
    for (const [, where = '', line] of stack.matchAll(FRAME)) {
      const file = where.startsWith('file:') ? fileURLToPath(where) : where;
      if (file === path) return { line: Number(line) };
      if (isOwn(file)) return { line: Number(line), file: relative(dirname(path), file) };
    }
    return undefined;
  };
}
