import { z } from 'zod';
import { type Burst, type Candidate, expectThat, freshKey } from './candidate.ts';

export interface ContractCheck {
  name: string;
  /** What is true when it passes. */
  expects: string;
  fix: string;
  run(candidate: Candidate): Promise<void>;
}

const RUNS = 20;
/** More than one size, so that a constant cannot pass. */
const SIZES = [16, 8, 16, 32];

/** A race shows only now and then, so each cold burst is sent many times. */
async function everyColdRun(
  candidate: Candidate,
  variant: 'naive' | 'singleflight',
  holds: (burst: Burst, callers: number) => boolean,
) {
  for (let run = 1; run <= RUNS; run++) {
    const callers = SIZES[(run - 1) % SIZES.length] as number;
    await candidate.reset();
    const burst = await candidate.burst(variant, freshKey(), callers);
    const { origin_computations, stampede_depth, coalesced_waiters = 'missing' } = burst;
    const figures = `origin_computations ${origin_computations}, stampede_depth ${stampede_depth}, coalesced_waiters ${coalesced_waiters}`;
    expectThat(holds(burst, callers), `In run ${run} of ${RUNS}, ${callers} callers on a cold key gave ${figures}.`);
  }
}

/** The public core of the contract. An implementation passes when all of these do. */
export const coreChecks: ContractCheck[] = [
  {
    name: 'health',
    expects: 'the health route says "ok"',
    fix: 'Answer 200 with {"status": "ok"}.',
    run: async (candidate) => void (await candidate.read('health', z.object({ status: z.literal('ok') }))),
  },
  {
    name: 'naive',
    expects: `N callers cause N computations, in each of ${RUNS} runs`,
    fix: 'Let every caller read the cache before any has stored. With threads, release them from a barrier after their first read.',
    // Threads may finish before the last has started, so an honest depth can be below N.
    run: (candidate) =>
      everyColdRun(
        candidate,
        'naive',
        (burst, callers) =>
          burst.origin_computations === callers && burst.stampede_depth >= 1 && burst.stampede_depth <= callers,
      ),
  },
  {
    name: 'singleflight',
    expects: `N callers cause one computation and N − 1 wait for it, in each of ${RUNS} runs`,
    fix: 'Check for a computation in progress and register your own in one atomic step. Read the cache again before you compute, and count each waiting caller once.',
    run: (candidate) =>
      everyColdRun(
        candidate,
        'singleflight',
        (burst, callers) =>
          burst.origin_computations === 1 && burst.stampede_depth === 1 && burst.coalesced_waiters === callers - 1,
      ),
  },
  {
    name: 'warm',
    expects: 'a cached key is served from the cache',
    fix: 'Store what was computed, and read the cache before computing.',
    async run(candidate) {
      for (const variant of ['naive', 'singleflight'] as const) {
        const key = freshKey();
        await candidate.burst(variant, key, 2);
        const { origin_computations, cache_hits = 'missing' } = await candidate.burst(variant, key, 16);
        const figures = `origin_computations ${origin_computations} and cache_hits ${cache_hits}`;
        expectThat(
          origin_computations === 0 && cache_hits === 16,
          `16 callers on a warm key with ${variant} gave ${figures}.`,
        );
      }
    },
  },
  {
    name: 'reset',
    expects: 'a reset empties the cache',
    fix: 'Drop every entry in reset-lab.',
    async run(candidate) {
      const key = freshKey();
      await candidate.burst('singleflight', key, 2);
      await candidate.reset();
      const left = Object.keys(await candidate.entries()).length;
      expectThat(left === 0, `After a reset, the number of entries in cache/state was still ${left}.`);
      expectThat(
        (await candidate.burst('singleflight', key, 2)).origin_computations > 0,
        'After a reset, a key was still cached.',
      );
    },
  },
  {
    name: 'state',
    expects: 'cache/state shows soft and hard TTLs with jitter',
    fix: 'Draw hard_ttl_ms at random for each entry, keep soft_ttl_ms below it, and list both under the key.',
    async run(candidate) {
      const hardTtls = new Set();
      for (let sample = 0; sample < 8; sample++) {
        const key = freshKey();
        await candidate.burst('singleflight', key, 1);
        const entry = (await candidate.entries())[key];
        expectThat(entry !== undefined, 'cache/state did not list a key that had just been computed.');
        const { soft_ttl_ms: soft, hard_ttl_ms: hard } = entry;
        expectThat(
          typeof soft === 'number' && typeof hard === 'number',
          'An entry lacks a numeric soft_ttl_ms or hard_ttl_ms.',
        );
        expectThat(soft > 0 && soft < hard, `An entry has soft_ttl_ms ${soft} and hard_ttl_ms ${hard}.`);
        hardTtls.add(hard);
      }
      expectThat(hardTtls.size > 1, `8 entries all had hard_ttl_ms ${[...hardTtls].join()}.`);
    },
  },
];
