import { expect, test } from 'vitest';
import { testServer } from '../../test/http.ts';
import { cli, cliJson } from '../../test/processes.ts';

test.each([
  ['check --strict examples/exercise/8-stale.js', 1, 'Finding: The check "fleet" failed'],
  ['run --json hot-key', 2, 'must come before any flag'],
  ['run hot-key --variant naive --ttl 16.1s --json', 0, '"ttl": "16.1s"'],
  ['run examples/smallest.yaml --set expect.api.p99_wait_ms=<1', 1, 'The p99 latency for api was'],
  ['diagnose examples/smallest.yaml', 2, 'looks like a scenario file'],
  ['check examples/smallest.yaml', 2, 'looks like a scenario file'],
  ['probe http://127.0.0.1:1 --counter http://127.0.0.1:1 --wait 5s', 2, '--wait does not apply'],
])('stampede %s', async (line, code, text) => {
  const result = await cli(line.split(' '));
  expect([result.code, result.stdout + result.stderr]).toEqual([code, expect.stringContaining(text)]);
});

test('load counts a server once, however often it is named', async () => {
  const { url } = await testServer();
  const args = ['--url', url, '--url', `${url}/13`, '--connections', '4', '--variant', 'singleflight'];
  expect(await cliJson(['load', ...args])).toMatchObject({ servers: 1, variants: [{ origin_computations: 1 }] });
});

test('under npx, a suggested command begins with npx', async () => {
  expect((await cli(['list'], { env: { npm_command: 'exec' } })).stdout).toContain('Next: npx --no stampede run');
});
