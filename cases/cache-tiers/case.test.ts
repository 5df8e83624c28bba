import { expect, test } from 'vitest';
import { expectWithin, run } from '../../test/cases.ts';
import { cacheTiers } from './case.ts';

test('replicas disagree for a TTL, or for about as long as a load and a message take', async () => {
  const { local, shared, 'two-level': both } = await run(cacheTiers);
  expectWithin(local.max_staleness_ms, 10_000, 0.02);
  expect(shared.stale_reads).toBeLessThan(both.stale_reads / 10);
  expect(both.max_staleness_ms).toBeLessThan(300);
  expect(local.origin_computations).toBeGreaterThan(3 * shared.origin_computations);
  expect([local.p50_wait_ms, shared.p50_wait_ms, both.p50_wait_ms]).toEqual([0, 1, 0]);
});

test('one lost message brings the long disagreement back', async () => {
  const result = await run(cacheTiers, { variant: 'two-level', lost_invalidations: 0.1 });
  expect(result['two-level'].max_staleness_ms).toBeGreaterThan(5000);
});

test("one shared cache still gives stale reads, since a replica's flight does not hear of another's write", async () => {
  const staleReads = async (replicas) =>
    (await run(cacheTiers, { variant: 'shared', writes: 0.1, replicas })).shared.stale_reads;
  expect([await staleReads(1), (await staleReads(8)) > 30]).toEqual([0, true]);
});
