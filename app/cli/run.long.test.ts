import { expect, test } from 'vitest';
import { cli, cliJson } from '../../test/processes.ts';

test('a collapse too big for memory is a result: its variant ends early and says so, and the others go on', async () => {
  const args = ['--variant', 'no-cache,singleflight', '--pool', '1', '--rps', '100000', '--duration', '20s'];
  const [hopeless, other] = (await cliJson(['run', 'hot-key', ...args])).variants;
  expect(hopeless).toMatchObject({
    stopped_at_ms: 2500,
    caveat: expect.stringMatching(/^The system collapsed at .* stopped early at 2,500 ms/),
  });
  expect(hopeless.metrics).toMatchObject({ requests: 2_000_000, succeeded: 6, failed: 1_999_994 });
  expect([other.caveat, other.metrics.success_rate]).toEqual([undefined, 1]);
});

test('so is one in which few requests make millions of retries', async () => {
  const args = ['--variant', 'immediate', '--clients', '30000', '--retries', '100', '--rps', '1'];
  const { code, stdout } = await cli(['run', 'retry-storm', ...args]);
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/collapsed at 1,0\d\d ms.*clients had retried [\d,]+ times/),
  ]);
});
