import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { caseById, cases } from '../../cases/index.ts';
import { reportOf } from '../../test/cases.ts';
import { cli, cliJson, startCli } from '../../test/processes.ts';

test('list names every case', async () => {
  const { stdout } = await cli(['list']);
  for (const { id } of cases) expect(stdout).toMatch(new RegExp(`^${id}`, 'm'));
});

test('run prints a table, sparklines, a verdict and a next command, with no colour in a pipe', async () => {
  const { code, stdout, stderr } = await cli(['run', 'hot-key', '--variant', 'naive,singleflight'], {
    env: { CI: 'true' },
  });
  expect([code, stderr]).toEqual([0, '']);
  expect(stdout).toMatch(/^stampede_depth +200 +1$/m);
  expect(stdout).toMatch(/^naive +·+█/m);
  expect(stdout).toContain('The best variant is singleflight: the origin peaked at 1 concurrent call');
  expect(stdout).toMatch(/Next: stampede run hot-key --preset flash-sale\n$/);
  expect(stdout).not.toContain('\u001B');
});

test('threads give the same report as a plain run, and a sweep gives one per value', async () => {
  const reports = await cliJson(['run', 'hot-key', '--sweep', 'ttl=5s,20s', '--soft_fraction', '0.5', '--seed', '7']);
  const expected = (ttl) => reportOf(caseById('hot-key'), { ttl, duration: '26s', soft_fraction: 0.5, seed: 7 });
  expect(reports).toEqual([await expected('5s'), await expected('20s')]);
});

test('help derives from the declaration', async () => {
  const { stdout } = await cli(['run', 'hot-key', '--help']);
  for (const word of ['--soft-fraction', 'flash-sale', 'xfetch', 'rebuild_rounds', 'The default is 10s']) {
    expect(stdout.replace(/\s+/g, ' ')).toContain(word);
  }
});

test.each([
  [['hot-kye'], 'Did you mean hot-key?'],
  [['hot-key', '--ttl', '60'], '--ttl accepts a duration with a unit'],
  [['hot-key', '--rsp', '60'], 'Did you mean --rps?'],
  [['hot-key', '--rps', '-5'], '--rps accepts'],
  [['hot-key', '--variant', '\u001B[2J'], '--variant cannot be "\\u001b[2J"'],
  [['mass-expiry', '--keys', '900000'], '--keys accepts'],
  [['cache-crash', '--crash-at', '1h'], '--crash-at is too late'],
])('run %j exits 2 and names the flag', async (args, message) => {
  expect(await cli(['run', ...args])).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
});

test('Ctrl-C stops a run that would take minutes', async () => {
  const { child, ended } = startCli(['run', 'hot-key', '--live', '--duration', '9m']);
  await delay(1500);
  child.kill('SIGINT');
  const { code, signal, stdout } = await ended;
  expect([code === 130 || signal === 'SIGINT', stdout]).toEqual([true, '']);
});

test('every point of a sweep runs equally long, so the load of no-cache does not follow the TTL', async () => {
  const command = ['run', 'hot-key', '--variant', 'no-cache', '--rps', '20', '--sweep', 'ttl=5s,40s,80s'];
  const loads = (await cliJson(command)).map(({ variants }) => variants[0].metrics.origin_computations);
  expect(new Set(loads).size).toBe(1);
  expect((await cli(command)).stdout).toMatch(/In every run, requests arrive for \d+ s\./);
});
