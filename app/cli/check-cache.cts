// CommonJS, so that Jest loads it as it stands. The checks run in another process, out of reach of a test's mocks and
// fake timers.
import childProcess = require('node:child_process');
import path = require('node:path');
import url = require('node:url');

import type { CheckOutcome } from '../tools/check/check.ts' with { 'resolution-mode': 'import' };

interface CheckCacheOptions {
  /** The extra checks can fail the file too. */
  strict?: boolean;
  /** Chooses the interleavings. Default 1. */
  seed?: number;
}

/**
 * Resolves to what `stampede check FILE --json` prints, whether the file passes or not. It rejects if the file cannot
 * be checked. A relative path starts from the working directory.
 */
async function checkCache(file: string | URL, options: CheckCacheOptions = {}): Promise<CheckOutcome> {
  const { strict, seed, ...others } = options;
  const [unknown] = Object.keys(others);
  if (unknown) throw new TypeError(`checkCache has no option "${unknown}". Its options are strict and seed.`);
  const target = String(file).startsWith('file:') ? url.fileURLToPath(String(file)) : path.resolve(file as string);
  const flags = ['--json', ...(strict ? ['--strict'] : []), ...(seed === undefined ? [] : [`--seed=${seed}`])];

  return new Promise((resolve, reject) => {
    childProcess.execFile(
      process.execPath,
      [path.join(__dirname, 'main.js'), 'check', target, ...flags],
      (error, stdout, stderr) => {
        if (stdout) resolve(JSON.parse(stdout));
        else reject(new Error(stderr.replace(/^error: /m, '').trim() || error?.message));
      },
    );
  });
}

export = { checkCache };
