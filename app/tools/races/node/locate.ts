import { dirname, relative, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { packageFile } from '../../../../shared/system/package-file.ts';
import type { Locate } from '../fault.ts';

/** An ES module's frame has a URL, and a CommonJS module's a path. */
const FRAME = /(?:\(|at (?:async )?)(file:\/\/.+?|(?:\/|[A-Z]:\\).+?):(\d+):\d+\)?$/gm;

/** The user's own code is the file at `path`, and any other that is no library and not ours. */
export function locatorFor(path: string): Locate {
  const isOwn = (file: string) => !file.includes(`${sep}node_modules${sep}`) && !file.startsWith(packageFile('dist'));
  return (stack) => {
    for (const [, where = '', line] of stack.matchAll(FRAME)) {
      const file = where.startsWith('file:') ? fileURLToPath(where) : where;
      if (file === path) return { line: Number(line) };
      if (isOwn(file)) return { line: Number(line), file: relative(dirname(path), file) };
    }
    return undefined;
  };
}
