import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { diagnose } from '../logs.ts';
import { FAMILIES } from './families.ts';
import { withoutCacheStatus } from './real-logs.ts';
import { isInnocent, isRight, resultsOf } from './score.ts';
import { FORMS } from './write-log.ts';

// One system of each family, in two of its six forms. `npm run bench -- corpus` measures the whole.
test.each(FAMILIES.map(({ name, truth }, seed) => [name, truth, seed]))('%s: %s', async (_name, _truth, seed) => {
  const results = await resultsOf(seed, [FORMS[seed % 4], FORMS[4 + (seed % 2)]]);
  // With no status, only a hot key that hurt someone need be found, and nothing may get a wrong cause.
  const mustBeRight = (result) =>
    result.status !== 'no cache status' ||
    isInnocent(result) ||
    result.found.length > 0 ||
    (result.truth === 'hot-key' && result.hurtSomeone);
  expect(results.filter((result) => mustBeRight(result) && !isRight(result))).toEqual([]);
});

const realLog = (name) => gunzipSync(readFileSync(new URL(`real/${name}.jsonl.gz`, import.meta.url))).toString();

test.each(['pools-of-8', 'pools-of-20'])(
  'pino-http before a busy PostgreSQL, %s: the hot key and its victim',
  async (name) => {
    const text = realLog(name);
    for (const [log, certainty] of [
      [text, 'shown'],
      [withoutCacheStatus(text), 'likely'],
    ]) {
      const { findings, episodes, impact } = await diagnose(log);
      expect(findings).toMatchObject([{ mode: 'hot-key', keys: ['/api/bestsellers'], certainty }]);
      expect(episodes.flatMap(({ victims }) => victims.map(({ route }) => route))).toContain('/api/orders/*');
      expect(impact.failed).toBe(text.match(/request aborted/g).length);
      expect(episodes.some(({ origin_computations }) => origin_computations > 0)).toBe(certainty === 'shown');
    }
  },
);

test.each(['single-flight', 'batch-job'])('pino-http before a busy PostgreSQL, %s: no finding', async (name) => {
  const outcomes = [await diagnose(realLog(name)), await diagnose(withoutCacheStatus(realLog(name)))];
  expect(outcomes).toMatchObject([{ verdict: 'fine' }, { verdict: 'inconclusive', findings: [] }]);
});
