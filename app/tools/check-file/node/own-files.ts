import { dirname, sep } from 'node:path';
import { packageFile } from '../../../../shared/system/package-file.ts';

const OURS = packageFile('dist') + sep;

/** The user's own code is the file at `path`, and any other that is no library and not ours. */
export function ownFilesOf(path: string): (file: string) => boolean {
  // The file may itself be in a package, as the examples are.
  const folder = dirname(path);
  return (file) =>
    file === path ||
    (!file.startsWith(OURS) &&
      !file.endsWith('.node') &&
      !file.includes(`${sep}node_modules${sep}`, file.startsWith(folder + sep) ? folder.length : 0));
}
