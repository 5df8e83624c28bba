import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { parseDuration } from '../../../../shared/stats/duration.ts';
import { expectWithin } from '../../../../test/cases.ts';
import { attemptsOf } from '../../../../test/corpus/simulate.ts';
import { loggedOf } from '../../../../test/corpus/systems.ts';
import { writeLog } from '../../../../test/corpus/write-log.ts';
import { asJson, diagnosis, simulateIncident } from '../../../../test/logs.ts';
import { compare } from './compare.ts';
import { plainEstimate } from './estimate.ts';
import { impliedScenario } from './implied-scenario.ts';

/** A system's log, as an application or as nginx writes it. */
async function logOf(system, server = 'application') {
  const pages = {
    hot: { path: '/hot', traffic: system.traffic.hot },
    about: { path: '/about', traffic: system.traffic.about },
  };
  const site = { server, pages, events: [] };
  const requests = loggedOf(await attemptsOf(system, 1), site, system);
  return writeLog({ site, requests }, { status: 'a cache status', times: 'milliseconds' });
}

const BUSY = {
  duration: '90s',
  traffic: {
    hot: { rps: 60, cost: '200ms', ttl: '10s', timeout: '4s' },
    about: { rps: 10, cost: '20ms', cacheable: false, timeout: '4s' },
  },
  shared_cache: { start: 'together' },
};
const fitted = async (system, sets, server) =>
  parse(impliedScenario(await diagnosis(await logOf(system, server)), sets).text());

test.each([
  [{ origin: { pool: 3 } }, { origin: { pool: 3 } }],
  [{ origin: { cores: 3 } }, { origin: { cores: 3 } }],
  [{ origin: { cores: 2, pool: 12 } }, { origin: { cores: 2, pool: 12 } }],
  [
    { origin: { cores: 2 }, app: { workers: 12 } },
    { origin: { cores: 2 }, app: { workers: 12 } },
  ],
])('a queue, shared cores and workers are told apart: %j', async (limits, expected) => {
  const { origin, app, traffic } = await fitted({ ...BUSY, ...limits });
  expect({ origin, app }).toEqual(expected);
  expectWithin(parseDuration(traffic.hot.cost), 200, 0.1);
  expectWithin(parseDuration(traffic.hot.ttl), 10_000, 0.1);
});

test("what the user gives is kept, the rest is fitted around it, and a proxy's cache is at the edge", async () => {
  const system = { ...BUSY, traffic: { hot: BUSY.traffic.hot }, origin: { cores: 2 } };
  const { origin, app, traffic, edge_cache, shared_cache } = await fitted(
    system,
    ['origin.cores=2', 'app.replicas=4', 'app.pool=50'],
    'nginx',
  );
  expect([origin, app, edge_cache.coalesce, shared_cache]).toEqual([
    { cores: 2 },
    expect.objectContaining({ replicas: 4, pool: 50 }),
    'none',
    undefined,
  ]);
  expectWithin(parseDuration(traffic.hot.cost), 200, 0.1);
  await expect(fitted(system, ['origin.cpus=2'])).rejects.toThrow(/^set origin.cpus=2/);
});

test('a run that disagrees names the figure to correct', async () => {
  const read = await diagnosis(await logOf({ ...BUSY, origin: { cores: 1, pool: 40 } }));
  const implied = impliedScenario(read);
  const text = () => implied.text().replace('cores: 1 ', 'cores: 2 ');
  implied.figures.set('origin.cores', plainEstimate(2, 'spoilt'));
  const { agrees, correct, sentence } = await compare(read.analysis, { ...implied, text }, () => {});
  expect([agrees, correct, sentence]).toEqual([false, 'origin.cores', expect.stringContaining('with 1 instead of 2')]);
});

const LEADERBOARD = {
  pages: [
    { path: '/board', rps: 70, costMs: 550, ttlMs: 13_000 },
    { path: '/inbox', rps: 25, costMs: 30, ttlMs: 0, keys: 100_000 },
  ],
  pool: 6,
  seconds: 85,
};

test.each([1, 2, 3])('a timeout on the wait for a connection does not distort the fit: seed %i', async (seed) => {
  const requests = simulateIncident({ ...LEADERBOARD, connectionTimeoutMs: 2000, seed });
  const read = await diagnosis(asJson(requests));
  const implied = impliedScenario(read);
  const { origin, app, traffic } = parse(implied.text());
  expect([origin, app]).toEqual([{ pool: 6 }, undefined]);
  expectWithin(parseDuration(traffic.board.cost), 550, 0.02);
  expectWithin(parseDuration(traffic.board.ttl), 13_000, 0.02);

  const text = () => implied.text().replace('pool: 6 ', 'pool: 3 ');
  const { figures, sentence } = await compare(read.analysis, { ...implied, text }, () => {});
  const slowestMs = Math.max(...requests.map(({ ms }) => ms));
  expectWithin(figures.find(({ metric }) => metric === 'max_wait_ms').observed, slowestMs, 0.01);
  expect(sentence).toContain('limit the wait for a connection');
});

test('a value that the log shows directly is never the one to correct', async () => {
  const read = await diagnosis(asJson(simulateIncident({ ...LEADERBOARD, timeoutMs: 2000 })));
  const implied = impliedScenario(read, ['origin.pool=6', 'traffic.board.cost=550ms']);
  expect(implied.hasConnectionTimeout).toBe(false);
  // Twice the TTL would halve the failures, and so hide that this pool is too small.
  const text = () => implied.text().replace('pool: 6 ', 'pool: 4 ');
  const { agrees, correct } = await compare(read.analysis, { ...implied, text }, () => {});
  expect([agrees, correct]).toEqual([false, 'origin']);
});
