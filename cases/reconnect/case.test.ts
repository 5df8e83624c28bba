import { expect, test } from 'vitest';
import { run } from '../../test/cases.ts';
import { reconnect } from './case.ts';

test('dialling together never ends; jitter or batches bring everyone back with one handshake each', async () => {
  const { 'all-at-once': together, jittered, rolling } = await run(reconnect);
  expect(together).toMatchObject({ all_back_ms: null, peak_origin_rps: 2000 });
  for (const result of [jittered, rolling]) {
    expect(result).toMatchObject({ origin_computations: 2000, failed: 0 });
    expect(result.all_back_ms).toBeLessThan(10_000);
  }
  expect(rolling.max_wait_ms).toBeLessThan(jittered.max_wait_ms / 10);
});

test('at ten times the duration, no more clients have got back', async () => {
  const back = async (duration) =>
    (await run(reconnect, { variant: 'all-at-once', duration }))['all-at-once'].succeeded;
  expect(await back('250s')).toBe(await back('25s'));
});
