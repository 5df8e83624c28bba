import { expect, test } from 'vitest';
import { run } from '../../test/cases.ts';
import { computations, fleetContract } from '../../test/fleet-contract.ts';
import { replicasCase } from './case.ts';

test('20 replicas of 100 callers make 2,000, 20 and 1 computations', async () => {
  const result = await run(replicasCase, { preset: 'fleet' });
  expect(computations(result)).toEqual([2000, 20, 1]);
  expect(Object.values(result).map((metrics) => metrics.stampede_depth)).toEqual([2000, 20, 1]);
});

fleetContract('simulated', {});
