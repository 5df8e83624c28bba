import { once } from 'node:events';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { expect, test } from 'vitest';
import { times } from '../shared/stats/numbers.ts';
import { packageFile } from '../shared/system/package-file.ts';
import { IS_FULL_RUN, scratchDirectory } from './processes.ts';

// For a longer search: FUZZ_INPUTS=20000 npx vitest run test/fuzz --testTimeout 0
const INPUTS = Number(process.env.FUZZ_INPUTS ?? (IS_FULL_RUN ? 200 : 40));
/** For one input. Linear work takes a small part of these, and quadratic work many times them. */
const CAP = { ms: 10_000, megabytes: 256 };

const DEEP_LIST = `${'['.repeat(30_000)}1${']'.repeat(30_000)}`;

/** Inputs that once hung or crashed a parser. */
const KNOWN = {
  scenarios: [`${'a: '.repeat(30_000)}1\nb: 1`, 'duration: 1s\ntraffic: { a: { arrivals: { toString: 1 } } }'],
  'log lines': [
    `{"time":${DEEP_LIST},"url":"/a"}`,
    '{"time":"13:55:36","date":{"toString":1},"url":[{"toString":1}]}',
    `{"EdgeStartTimestamp":1760104536123,"EdgeEndTimestamp":${DEEP_LIST},"ClientRequestURI":"/a"}`,
    `::1 - - [10/Oct/2025:13:55:36 +0000] "GET / HTTP/1.1" 200 1 ${'cache hit '.repeat(6000)}=`,
  ],
  traces: [','.repeat(40_000_000)],
  'Prometheus text': ['a{\n'.repeat(300_000), `loads_total{${'t'.repeat(1_000_000)}} 1`],
};

test.each(Object.keys(KNOWN))('hostile %s get a result or a refusal, in bounded time and memory', async (name) => {
  const thread = new Worker(packageFile('test/fuzz/thread.js'), {
    workerData: {
      name,
      inputs: [...KNOWN[name], ...times(INPUTS, (n) => n + 1)],
      path: join(scratchDirectory(), 'input'),
    },
    resourceLimits: { maxOldGenerationSizeMb: CAP.megabytes },
  });
  const watchdog = setTimeout(() => thread.terminate(), CAP.ms);
  let last = null;
  thread.on('message', (input) => {
    last = input;
    watchdog.refresh();
  });
  const ending = await once(thread, 'exit').then(
    ([code]) => (code === 0 ? 'done' : 'out of time'),
    (error) => error.stack,
  );
  clearTimeout(watchdog);
  expect({ last, ending }).toEqual({ last: `seed ${INPUTS}`, ending: 'done' });
});
