import { expect, test } from 'vitest';
import { scenarioReport } from '../../../test/cases.ts';

test("a few milliseconds do not outweigh several times the origin's load", async () => {
  const { verdict, variants } = await scenarioReport({
    duration: '15s',
    traffic: { hot: { rps: 3000, keys: 5, writes: 0.005, cost: '30ms', timeout: '1s' } },
    app: { replicas: 100 },
    shared_cache: { ttl: '1h', latency: '1ms' },
    origin: { pool: 500 },
    variants: { 'as-is': {}, leases: { shared_cache: { coalesce: 'fleet', lease: '10s' } } },
  });
  const [asIs, leases] = variants.map(({ metrics }) => metrics);
  expect(asIs.p99_wait_ms).toBeLessThan(leases.p99_wait_ms);
  expect(verdict).toEqual({
    best: ['leases'],
    sentence: expect.stringContaining('calls to the origin, where as-is made'),
  });
});

test('a variant that has collapsed is not best, though a short run lets it serve the most', async () => {
  const { verdict, variants } = await scenarioReport({
    duration: '120s',
    traffic: { api: { rps: 80, cost: '10ms', timeout: '1s', retry: { times: 2 } } },
    origin: { pool: 1 },
    events: [{ at: '100s', do: 'stall', target: 'origin', for: '3s' }],
    variants: { collapses: {}, refuses: { app: { max_loads: 1 } } },
  });
  const [collapses, refuses] = variants;
  expect(collapses.collapsed_at_ms).toBeGreaterThan(100_000);
  expect(collapses.metrics.success_rate).toBeGreaterThan(refuses.metrics.success_rate);
  expect(verdict.best).toEqual(['refuses']);
});
