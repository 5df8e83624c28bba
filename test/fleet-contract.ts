import { describe, expect, test } from 'vitest';
import { replicasCase } from '../cases/replicas/case.ts';
import { run } from './cases.ts';
import { REPEATS } from './processes.ts';

export const computations = (result) => Object.values(result).map((metrics) => metrics.origin_computations);

/** What the replicas case must show, whether its replicas are simulated or processes. */
export const fleetContract = (name, setUp) =>
  describe(name, () => {
    test('4 replicas of 50 callers make 200, 4 and 1 computations every time', async () => {
      for (let seed = 1; seed <= REPEATS; seed++)
        expect(computations(await run(replicasCase, { ...setUp, seed }))).toEqual([200, 4, 1]);
    });

    test('all replicas share one origin, so their queries queue for its pool', async () => {
      const { singleflight } = await run(replicasCase, { ...setUp, variant: 'singleflight', pool: 1 });
      expect(singleflight.max_wait_ms).toBeGreaterThanOrEqual(4 * 500);
    });

    test('a killed holder costs one more computation, and only its own callers', async () => {
      const result = await run(replicasCase, { ...setUp, fault: 'holder-killed', variant: 'distributed-lock' });
      expect(result['distributed-lock']).toMatchObject({ origin_computations: 2, failed: 50, succeeded: 150 });
    });

    test('a frozen holder overwrites the newer value unless it writes through a lease', async () => {
      const result = await run(replicasCase, {
        ...setUp,
        fault: 'holder-frozen',
        variant: 'singleflight,distributed-lock',
      });
      expect(result.singleflight.late_overwrites).toBe(1);
      expect(result['distributed-lock']).toMatchObject({ origin_computations: 2, failed: 0, late_overwrites: 0 });
    });

    for (const fault of ['store-down', 'store-frozen']) {
      test(`under ${fault} each replica still coalesces`, async () => {
        const result = await run(replicasCase, { ...setUp, fault, variant: 'distributed-lock' });
        expect(result['distributed-lock']).toMatchObject({ origin_computations: 4, failed: 0 });
      });
    }
  });
