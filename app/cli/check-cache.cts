// This file is CommonJS, so that Jest can load it without a transform. The checks run in another process, where a
// test's mocks and fake timers cannot affect them.
import childProcess = require('node:child_process');
import path = require('node:path');
import url = require('node:url');
import util = require('node:util');

import type { CheckOutcome } from '../tools/check-url/check.ts' with { 'resolution-mode': 'import' };

const execFile = util.promisify(childProcess.execFile);

interface CheckCacheOptions {
  /** Makes the extra checks count as failures too, instead of as advice. */
  strict?: boolean;
  /** The seed for the random timings that are tried. The default is 1. */
  seed?: number;
}

/**
 * Resolves to what `stampede check FILE --json` prints, whether the file passes or not. It rejects if the file cannot
 * be checked. A relative path starts from the working directory.
 */
async function checkCache(file: string | URL, options: CheckCacheOptions = {}): Promise<CheckOutcome> {
  if (typeof file !== 'string' && typeof file?.href !== 'string')
    throw new TypeError("checkCache needs the path or the URL of the adapter's file, since it imports that itself.");
  if (typeof options !== 'object' || options === null)
    throw new TypeError('The options of checkCache must be an object.');
  const { strict = false, seed = 1, ...others } = options;
  const [unknown] = Object.keys(others);
  if (unknown) throw new TypeError(`checkCache has no option "${unknown}". Its options are strict and seed.`);
  if (typeof strict !== 'boolean') throw new TypeError('The option strict must be true or false.');

  const target = String(file).startsWith('file:') ? url.fileURLToPath(String(file)) : path.resolve(String(file));
  const args = [
    path.join(__dirname, 'main.js'),
    'check',
    target,
    '--json',
    `--seed=${seed}`,
    ...(strict ? ['--strict'] : []),
  ];
  const { stdout } = await execFile(process.execPath, args).catch((error) => {
    if (error.code === 1) return error as { stdout: string };
    throw new Error(error.stderr?.replace(/^error: (--)?/m, '').trim() || error.message);
  });
  return JSON.parse(stdout);
}

export = { checkCache };
