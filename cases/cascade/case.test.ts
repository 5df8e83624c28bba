import { expect, test } from 'vitest';
import { run, total } from '../../test/cases.ts';
import { cascade } from './case.ts';

test('unrelated pages are healthy until the key expires, then mostly fail; all defences save them', async () => {
  const { undefended, all } = await run(cascade, { variant: 'undefended,all' });
  expect(total(undefended, 'successes', 0, 6000) / total(undefended, 'arrivals', 0, 6000)).toBeGreaterThan(0.99);
  const ranOut = undefended.timeline.find((point) => point.marks?.includes('connections run out'));
  expect(ranOut.t_ms).toBeGreaterThanOrEqual(6000);
  expect(undefended.unrelated_success_rate).toBeLessThan(0.4);
  expect(all.unrelated_success_rate).toBeGreaterThanOrEqual(0.99);
});

test('the collapse follows from load: with connections to spare, unrelated pages never notice', async () => {
  const { undefended } = await run(cascade, { variant: 'undefended', connections: 100_000 });
  expect(undefended).toMatchObject({ unrelated_success_rate: 1, refused_connections: 0 });
  expect(undefended.campaign_success_rate).toBeLessThan(1);
});

test('at ten times the duration the site is down undefended and with the filter alone, and up with a soft TTL', async () => {
  const { 'soft-ttl': soft, ...down } = await run(cascade, { variant: 'undefended,bloom,soft-ttl', duration: '270s' });
  for (const result of Object.values(down)) {
    expect(total(result, 'successes', 200_000) / total(result, 'arrivals', 200_000)).toBeLessThan(0.1);
  }
  expect(soft.unrelated_success_rate).toBe(1);
});
