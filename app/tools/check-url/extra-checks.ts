import { setTimeout as delay } from 'node:timers/promises';
import { sum, times } from '../../../shared/stats/numbers.ts';
import { expectThat, freshKey, NotTried } from './candidate.ts';
import type { ContractCheck } from './core-checks.ts';

const LONGEST_WAIT_MS = 10_000;

/** What this lab does beyond the public core. Lacking one is advice, never a failure. */
export const extraChecks: ContractCheck[] = [
  {
    name: 'separate requests',
    expects: 'separate HTTP requests share one computation',
    fix: 'Keep one map of computations in progress for the whole server, but report the counts for each request separately.',
    async run(candidate) {
      const key = freshKey();
      const bursts = await Promise.all(times(8, () => candidate.burst('singleflight', key, 1, { cost: 400 })));
      const computations = sum(bursts.map((burst) => burst.origin_computations));
      expectThat(
        computations === 1,
        `8 requests at once, of one caller each, reported ${computations} computations in all.`,
      );
    },
  },
  {
    name: 'background refresh',
    expects: 'a stale entry is served to all while it refreshes',
    fix: 'Start the refresh without awaiting it, so that the first stale caller does not wait either.',
    async run(candidate) {
      const key = freshKey();
      await candidate.burst('singleflight', key, 1);
      const entry = (await candidate.entries())[key];
      const staleAfterMs = 0.75 * Number(entry?.soft_ttl_ms) + 0.25 * Number(entry?.hard_ttl_ms);
      if (!(staleAfterMs <= LONGEST_WAIT_MS)) throw new NotTried('no entry goes stale within 10 s');
      await delay(Math.max(0, staleAfterMs));
      const { served_stale = 'missing', origin_computations } = await candidate.burst('singleflight', key, 16);
      const figures = `served_stale ${served_stale} and origin_computations ${origin_computations}`;
      expectThat(served_stale === 16 && origin_computations === 1, `16 callers on a stale key gave ${figures}.`);
    },
  },
  {
    name: 'labs',
    expects: 'each lab has a cache of its own',
    fix: 'Keep a cache per `lab` parameter, so that everyone in a workshop can share one server.',
    async run(candidate) {
      const [key, one, other] = times(3, freshKey) as [string, string, string];
      await candidate.burst('singleflight', key, 1, { lab: one });
      const { origin_computations } = await candidate.burst('singleflight', key, 1, { lab: other });
      for (const lab of [one, other]) await candidate.reset({ lab });
      expectThat(origin_computations === 1, 'A key that was computed in one lab was also cached in another.');
    },
  },
  {
    name: 'bad input',
    expects: 'bad input gets 400',
    fix: 'Answer with status 400 and an error that names the parameter. Do not clamp the value, because the result would then be for different input.',
    async run(candidate) {
      for (const concurrency of ['many', '0']) {
        const { status } = await candidate.send('cache-naive', { key: freshKey(), concurrency, cost: 1 });
        expectThat(status === 400, `concurrency=${concurrency} got HTTP ${status}.`);
      }
    },
  },
];
