import fc from 'fast-check';
import { expect, test } from 'vitest';
import { OverloadedError } from '../../shared/library/resilience/shedding.ts';
import { sleep } from '../../shared/library/time/clock.ts';
import { seededRandom } from '../../shared/library/time/random.ts';
import { Catalogue } from '../../shared/model/catalogue.ts';
import { times } from '../../shared/stats/numbers.ts';
import { figures } from '../../test/http.ts';
import { onVirtualClock } from '../../test/virtual.ts';
import { Labs } from './labs.ts';
import { LAB_LIMITS, labSettings } from './settings.ts';
import { describeState } from './state.ts';
import { memoryStorage } from './storage.ts';
import { burstVariantNames } from './variants.ts';

const catalogue = new Catalogue(500);

function inLab(story, settings = {}) {
  return onVirtualClock((clock) => {
    const random = seededRandom(1, 'ttl');
    const labs = new Labs(memoryStorage(clock), {
      settings: labSettings.parse(settings),
      clock,
      random,
      catalogue,
      onError: expect.fail,
    });
    const burst = (variant, { lab = 'lab', address = 'here', ...request } = {}) =>
      labs.burst(lab, variant, { key: 'k', concurrency: 16, cost: 40, ...request }, { address, name: lab });
    return story({ clock, labs, burst, state: async (lab = 'lab') => describeState(await labs.open(lab)) });
  });
}

test('the pool sets the waits', () =>
  inLab(async ({ burst }) => {
    expect((await burst('naive', { key: 'a' })).wall_ms).toBe(160);
    expect((await burst('singleflight', { key: 'b' })).wall_ms).toBe(40);
    expect((await burst('lock-no-recheck', { key: 'c' })).wall_ms).toBe(640);
  }));

test('all variants share one cache, and a warm burst says how to see the stampede', () =>
  inLab(async ({ burst }) => {
    const cold = await burst('lock');
    const warm = await burst('naive');
    expect([...figures(warm), warm.cache_hits, warm.value_digest]).toEqual([0, 0, 0, 16, cold.value_digest]);
    expect(warm.note).toMatch(/already cached.*reset-lab/);
  }));

test('singleflight serves a stale entry and refreshes once; naive treats it as a miss', () =>
  inLab(
    async ({ burst, clock }) => {
      await burst('naive');
      await sleep(clock, 2400);
      const stale = { served_stale: 16, origin_computations: 1, background_refreshes: 1, max_wait_ms: 0, wall_ms: 0 };
      expect(await burst('singleflight')).toMatchObject(stale);
      await sleep(clock, 2500);
      expect(figures(await burst('naive'))).toEqual([16, 16, 0]);
    },
    { jitter: '0' },
  ));

test('depth counts overlapping bursts on the same key and lab only', () =>
  inLab(async ({ burst, clock }) => {
    const first = burst('naive', { concurrency: 2 });
    const elsewhere = [
      burst('naive', { key: 'other', concurrency: 1 }),
      burst('naive', { lab: 'other', concurrency: 5 }),
    ];
    await sleep(clock, 10);
    const bursts = await Promise.all([first, burst('naive', { concurrency: 3 }), ...elsewhere]);
    expect(bursts.map((reply) => reply.stampede_depth)).toEqual([5, 5, 1, 5]);
  }));

test('a burst under way at a reset keeps its figures and leaves nothing behind', () =>
  inLab(async ({ burst, labs, clock, state }) => {
    const before = burst('naive');
    await sleep(clock, 10);
    await labs.reset('lab');
    expect(figures(await before)).toEqual([16, 16, 0]);
    expect((await state()).entry_count).toBe(0);
    expect((await labs.open('lab')).meter.total).toBe(0);
  }));

test('TTLs are jittered, and an expired entry stays listed for ten minutes', () =>
  inLab(async ({ burst, clock, state }) => {
    await Promise.all(times(250, (index) => burst('naive', { key: `k${index}`, concurrency: 1, cost: 1 })));
    const { entries, entry_count } = await state();
    const ttls = Object.values(entries).map((entry) => entry.hard_ttl_ms);
    expect([ttls.length, entry_count, 'k249' in entries, 'k0' in entries]).toEqual([200, 250, true, false]);
    expect([Math.min(...ttls), Math.max(...ttls)].map((ms) => Math.round(ms / 200) * 200)).toEqual([3000, 5000]);
    expect(entries.k249.soft_ttl_ms / entries.k249.hard_ttl_ms).toBeCloseTo(0.6);
    await sleep(clock, 600_000);
    expect((await state()).entries.k249).toMatchObject({ soft_expired: true, hard_expired: true });
    await sleep(clock, 5000);
    expect((await state()).entry_count).toBe(0);
  }));

test('entries and labs are bounded', () =>
  inLab(async ({ burst, state }) => {
    const one = { concurrency: 1, cost: 1 };
    for (let index = 0; index <= LAB_LIMITS.entriesPerLab; index++) await burst('naive', { ...one, key: `k${index}` });
    expect((await state()).entry_count).toBe(LAB_LIMITS.entriesPerLab);
    for (let index = 0; index < LAB_LIMITS.labs; index++) await burst('naive', { ...one, lab: `lab${index}` });
    expect((await state()).entry_count).toBe(0);
  }));

test.each([
  ['naive', 2000],
  ['lock-no-recheck', 500],
])('a lab that is 30 s behind under %s refuses more, until it catches up', (variant, concurrency) =>
  inLab(async ({ burst, clock }) => {
    const running = ['a', 'b'].map((key) => burst(variant, { key, concurrency }));
    await sleep(clock, 1);
    await expect(burst('singleflight')).rejects.toThrow(OverloadedError);
    expect(figures(await burst('singleflight', { lab: 'neighbour' }))).toEqual([1, 1, 15]);
    await sleep(clock, 11_000);
    expect(figures(await burst('singleflight'))).toEqual([1, 1, 15]);
    await Promise.all(running);
  }),
);

test('big bursts take only a share of the server, and never the place of a small one', () =>
  inLab(async ({ burst }) => {
    const big = (from) => burst('singleflight', { concurrency: 10_000, ...from });
    const running = [big(), big()];
    await expect(big()).rejects.toThrow('One client may have at most 20,000 callers');
    running.push(big({ lab: 'b' }), big({ lab: 'c' }));
    await expect(big({ lab: 'd' })).rejects.toThrow('One address may have at most 40,000 callers');
    running.push(big({ address: 'there' }));
    await expect(big({ address: 'elsewhere' })).rejects.toThrow('The server allows at most 50,000 callers');
    expect(figures(await burst('singleflight', { key: 'small' }))).toEqual([1, 1, 15]);
    await Promise.all(running);
    expect((await big()).concurrency).toBe(10_000);
  }));

test('with the store down, a lock meets the limit of any burst that computes in turn', () =>
  inLab(async ({ burst, labs }) => {
    labs.storage.health = async () => ({ state: 'down' });
    await expect(burst('lock', { concurrency: 751 })).rejects.toThrow(
      'at most 750 with the variant lock, while Redis is down',
    );
    expect((await burst('singleflight', { concurrency: 751 })).origin_computations).toBe(1);
  }));

test('every caller is accounted for, however bursts interleave', async () => {
  const planned = fc.record({
    at: fc.nat(300),
    variant: fc.constantFrom(...burstVariantNames),
    key: fc.constantFrom('a', 'b'),
    concurrency: fc.integer({ min: 1, max: 8 }),
    cost: fc.integer({ min: 1, max: 60 }),
  });
  const story =
    (plans) =>
    async ({ burst, clock, labs }) => {
      const send = ({ at, variant, ...request }) => sleep(clock, at).then(() => burst(variant, request));
      let computations = 0;
      for (const reply of await Promise.all(plans.map(send))) {
        const waited = reply.origin_computations - reply.background_refreshes;
        expect(waited + reply.cache_hits + reply.coalesced_waiters + reply.served_stale).toBe(reply.concurrency);
        expect(reply.stampede_depth > 0).toBe(reply.origin_computations > 0);
        computations += reply.origin_computations;
      }
      expect((await labs.open('lab')).meter.total).toBe(computations);
    };
  const property = fc.asyncProperty(fc.array(planned, { maxLength: 25, size: 'max' }), (plans) =>
    inLab(story(plans), { ttl: '80ms' }),
  );
  await fc.assert(property, { seed: 13, numRuns: 300 });
});

test('a burst that a broken store turns into hours of work is given up, and frees its places', () =>
  inLab(async ({ burst, labs, clock }) => {
    (await labs.open('lab')).store.set = () => {};
    await expect(burst('lock', { concurrency: 10_000, cost: 10_000 })).rejects.toThrow('stopped after 30 s');
    await sleep(clock, 100_000);
    expect((await labs.open('lab')).meter.total).toBe(3);
  }));
