import { expect, test } from 'vitest';
import { times } from '../../../shared/stats/numbers.ts';
import { asJson, diagnose, diagnosis, modes, series } from '../../../test/logs.ts';
import { findHerds } from './detect/herds.ts';
import { periodOf } from './detect/suspect.ts';
import { unitOfDurations } from './log/duration-unit.ts';
import * as thresholds from './thresholds.ts';

/** 20 hits a second on /a, for 100 s. */
const steady = (fields = {}) => series(2000, 0, 50, fields);
const without = (requests, fromMs, toMs) => requests.filter((_, at) => 50 * at < fromMs || 50 * at >= toMs);
const inSeconds = (requests) => requests.map((request) => ({ ...request, end: request.end - (request.end % 1000) }));
const unlogged = (requests) => requests.map((request) => ({ ...request, cache: undefined }));
const herd = (size, stepMs, fields) => series(size, 50_000, stepMs, { cache: 'MISS', ms: 900, ...fields });
/** The steady traffic has no hits while the herd gathers. */
const withHerd = (size, stepMs, fields) => [...without(steady(), 50_000, 51_000), ...herd(size, stepMs, fields)];

const outcomeOf = (requests) => diagnose(asJson(requests));
const found = async (requests) => modes(await outcomeOf(requests)).join() || 'nothing';
const episodes = async (requests) => (await outcomeOf(requests)).episodes.length;
async function herdsIn(requests) {
  const { log, dialect } = (await diagnosis(asJson(requests))).analysis;
  return findHerds(log, dialect);
}
const kinds = async (requests) => (await herdsIn(requests)).map(({ kind }) => kind).join() || 'none';
const resultOfFirst = async (requests) => (await diagnosis(asJson(requests))).analysis.log.cache(0);
const dropsQueries = async (ids) =>
  (await outcomeOf(series(ids.length, 0, 50, { path: (at) => `/a?id=${ids[at]}` }))).notes
    .join()
    .includes('ignore the query');
const failing = (isFailure) => steady({ status: (at) => (isFailure(at) ? 500 : 200) });
const isEvery = (share, at) => Math.floor(share * (at + 1)) > Math.floor(share * at);
const twoBursts = (stepMs, calm) =>
  series(2000, 0, stepMs, {
    status: (at) => ((at >= 500 && at < 510) || (at >= 510 + calm && at < 520 + calm) ? 500 : 200),
  });

/** Each of 100 keys is asked for about once a second. From 50 s on, the first request for each lost one misses. */
function catalogue(isLost, storedAt = () => Number.NaN) {
  const seen = new Set();
  return times(10_000, (at) => {
    const [id, ms] = [(at * 37 + Math.floor(at / 100) * 11) % 100, 10 * at];
    const isFirstAfter = (time) => ms >= time && !seen.has(`${id} ${time}`) && seen.add(`${id} ${time}`);
    const hasMissed = isFirstAfter(storedAt(id)) || (isLost(id) && isFirstAfter(50_000));
    return series(1, ms, 0, { path: `/p/${id}`, cache: hasMissed ? 'MISS' : 'HIT' })[0];
  });
}
/** Keys 0 to 9 were stored a while before the others were lost, and some of them are lost too. */
const youngLost = (lost, storedAt = 45_000) =>
  catalogue(
    (id) => id >= 10 || id < lost,
    (id) => (id < 10 ? storedAt - 500 * id : Number.NaN),
  );
/** The images of one page, which is opened every so often. The last time, they all miss. */
const gallery = (everyMs, stepMs) =>
  times(12, (round) =>
    series(40, round * everyMs, stepMs, { path: (at) => `/img/${at}`, cache: round === 11 ? 'MISS' : 'HIT' }),
  ).flat();
/** 48 misses, which end in groups, each group with its own load. */
const grouped = (size, apartMs) =>
  withHerd(48, 10, { ms: (at) => 900 + 200 * (at % (48 / size)) + apartMs * Math.floor(at / (48 / size)) - 10 * at });
const period = (...gaps) =>
  periodOf([0, ...gaps].map((_, at) => ({ from: gaps.slice(0, at).reduce((a, b) => a + b, 0) })));
const verdict = async (text) => (await diagnose(text)).verdict;

/** For each threshold: what is seen for a figure, and then a figure on each side with what it must give. */
const SIDES = {
  'PLAUSIBLE_MS.quickestAtLeast': [(least) => unitOfDurations('took', [least, 5000]), [8, 'ms'], [12, undefined]],
  'PLAUSIBLE_MS.slowestAtLeast': [(most) => unitOfDurations('took', [60, most]), [900, 'ms'], [1100, undefined]],
  'PLAUSIBLE_MS.medianAtMost': [(usual) => unitOfDurations('took', [usual]), [9000, undefined], [11_000, 'us']],
  'SLOWER_THAN_A_HIT.factor': [
    (ms) => resultOfFirst([...herd(1, 0, { cache: 'STALE', ms }), ...steady({ ms: 20 })]),
    [36, 'hit'],
    [44, 'expired'],
  ],
  'SLOWER_THAN_A_HIT.leastMs': [
    (ms) => resultOfFirst([...herd(1, 0, { cache: 'STALE', ms }), ...steady()]),
    [4, 'hit'],
    [6, 'expired'],
  ],
  'IGNORED_QUERIES.leastHits': [(count) => dropsQueries(times(count, String)), [45, false], [55, true]],
  'IGNORED_QUERIES.unrepeatedShare': [
    (repeats) => dropsQueries([...times(100, String), ...times(repeats, String)]),
    [1, true],
    [3, false],
  ],
  'SLOW.factor': [(ms) => episodes([...steady({ ms: 200 }), ...herd(20, 5, { cache: 'HIT', ms })]), [650, 0], [750, 1]],
  'SLOW.marginMs': [(ms) => episodes([...steady(), ...herd(20, 5, { cache: 'HIT', ms })]), [95, 0], [115, 1]],
  'SURGE.factor': [
    (share) => episodes(failing((at) => isEvery(at >= 1000 && at < 1400 ? share : 0.04, at))),
    [0.14, 0],
    [0.2, 1],
  ],
  'SURGE.leastShare': [
    (share) => episodes(failing((at) => at >= 1000 && at < 1400 && isEvery(share, at))),
    [0.04, 0],
    [0.07, 1],
  ],
  'SURGE.mostShare': [(share) => episodes(failing((at) => isEvery(share, at))), [0.2, 0], [0.33, 1]],
  'EPISODE.leastExcess': [(count) => episodes(failing((at) => at >= 1000 && at < 1000 + count)), [4, 0], [5, 1]],
  'EPISODE.lullMs': [(calm) => episodes(twoBursts(10, calm)), [170, 1], [240, 2]],
  'EPISODE.lullRequests': [(calm) => episodes(twoBursts(1000, calm)), [17, 1], [24, 2]],
  'EPISODE.leastOfAPage': [
    async (count) => {
      const carts = series(400, 0, 250, {
        path: '/cart',
        cache: 'BYPASS',
        ms: (at) => (at > 200 && at <= 200 + count ? 600 : 10),
      });
      return (await outcomeOf([...withHerd(90, 10), ...carts])).episodes[0].victims.length;
    },
    [2, 0],
    [3, 1],
  ],
  'EPISODE.witnesses': [
    (count) =>
      found([
        ...withHerd(40, 10),
        ...series(1000, 50, 100, {
          path: '/cart',
          cache: 'BYPASS',
          ms: (at) => (at >= 500 - count && at < 520 ? 600 : 10),
        }),
      ]),
    [4, 'hot-key'],
    [5, 'nothing'],
  ],
  'HERD.leastSize': [(size) => found(withHerd(size, 100)), [4, 'nothing'], [5, 'hot-key']],
  'HERD.leastUnprovenSize': [
    (size) => found(withHerd(size, 20).map((request) => ({ ...request, ms: undefined }))),
    [9, 'nothing'],
    [10, 'hot-key'],
  ],
  'HERD.missesPerNode': [
    (size) => kinds(withHerd(size, 50, { node: (at) => at % 5 })),
    [9, 'one per node'],
    [10, 'stampede'],
  ],
  'HERD.leastHeadStart': [
    (stepMs) => kinds(withHerd(20, stepMs, { ms: (at) => 900 - stepMs * at })),
    [5, 'stampede'],
    [7, 'waiters'],
  ],
  'HERD.togetherShare': [
    (share) => kinds(withHerd(20, 20, { ms: (at) => 900 - 20 * (1 - share) * at })),
    [0.25, 'waiters'],
    [0.45, 'stampede'],
  ],
  'HERD.longestGathering': [
    (loadMs) => kinds(inSeconds(withHerd(20, 50, { ms: (at) => loadMs - 50 * at }))),
    [1100, 'waiters'],
    [1400, 'stampede'],
  ],
  'HERD.waitersEndWithin': [
    (laterMs) =>
      kinds([
        ...without(steady(), 50_000, 53_000),
        ...herd(60, 50, { ms: (at) => 3000 - 47 * at + (at % 3 === 0 ? laterMs : 0) }),
      ]),
    [2500, 'waiters'],
    [3600, 'stampede'],
  ],
  'HERD.longestGatheringByTime': [
    (stepMs) => found(unlogged(withHerd(21, stepMs, { ms: 400 }))),
    [22, 'hot-key'],
    [28, 'nothing'],
  ],
  'HERD.slowHitShare': [
    async (ms) => (await herdsIn(unlogged([...withHerd(30, 10), ...series(3, 50_950, 10, { ms })])))[0].rows.length,
    [190, 30],
    [270, 33],
  ],
  'HERD.sameMomentMs': [(apartMs) => kinds(grouped(8, apartMs)), [2, 'one per node'], [3, 'stampede']],
  'HERD.groupedShare': [(size) => kinds(grouped(size, 0)), [2, 'stampede'], [4, 'one per node']],
  'HERD.cachedPageMs': [
    (ms) =>
      found(unlogged([...steady({ path: '/icon' }), ...without(steady({ ms }), 50_000, 51_000), ...herd(40, 10)])),
    [9, 'hot-key'],
    [12, 'nothing'],
  ],
  'HERD.refilledMs': [
    async (pauseMs) =>
      (
        await herdsIn([
          ...steady(),
          ...herd(40, 1, { ms: 9000 }),
          ...series(40, 50_040 + pauseMs, 1, { cache: 'MISS', ms: 9000 }),
        ])
      ).length,
    [800, 1],
    [1300, 2],
  ],
  'HERD.volleyShare': [
    (lone) => found([...herd(40, 10), ...series(lone, 0, 5000, { cache: 'MISS', ms: 900 })]),
    [3, 'hot-key'],
    [6, 'nothing'],
  ],
  'MANY_KEYS.leastKeys': [(count) => found(catalogue((id) => id < count)), [19, 'nothing'], [20, 'mass-expiry']],
  'MANY_KEYS.leastExcess': [
    // Six in a hundred miss at other times, so about 23 are allowed in the second that the wave takes.
    async (count) => {
      const isUsualMiss = (at) => isEvery(0.06, at) && (at < 4700 || at > 5300);
      const requests = catalogue((id) => (id * 7) % 100 < count);
      return episodes(requests.map((request, at) => (isUsualMiss(at) ? { ...request, cache: 'MISS' } : request)));
    },
    [28, 0],
    [35, 1],
  ],
  'MANY_KEYS.seldomMs': [(everyMs) => found(gallery(everyMs, 2)), [1200, 'mass-expiry'], [1800, 'nothing']],
  'MANY_KEYS.oneMomentShare': [(stepMs) => found(gallery(4000, stepMs)), [40, 'nothing'], [65, 'mass-expiry']],
  'MANY_KEYS.youngShare': [
    (storedAt) => found(youngLost(10, storedAt)),
    [22_000, 'mass-expiry'],
    [36_000, 'cache-crash'],
  ],
  'MANY_KEYS.lostShare': [(lost) => found(youngLost(lost)), [2, 'mass-expiry'], [3, 'cache-crash']],
  'MANY_KEYS.leastToBeSure': [
    async (lost) => (await outcomeOf(youngLost(lost))).findings[0].certainty,
    [4, 'likely'],
    [5, 'shown'],
  ],
  'FLOOD.leastExcess': [
    (count) => found([...steady(), ...herd(count, 5, { path: (at) => `/x/${at}`, status: 404, ms: 9 })]),
    [70, 'nothing'],
    [90, 'penetration'],
  ],
  'FLOOD.leastBeforeTimeouts': [
    (count) =>
      found([...steady(), ...herd(200, 5, { path: (at) => `/x/${at}`, status: (at) => (at < count ? 404 : 504) })]),
    [13, 'nothing'],
    [19, 'penetration'],
  ],
  'FLOOD.cachedMs': [
    (ms) => found(unlogged([...steady(), ...herd(200, 5, { path: (at) => `/x/${at}`, status: 404, ms })])),
    [4, 'nothing'],
    [6, 'penetration'],
  ],
  'HERD.quickestFactor': [
    (ms) =>
      found(
        unlogged([...steady({ path: '/icon', ms: 20 }), ...without(steady({ ms }), 50_000, 51_000), ...herd(40, 10)]),
      ),
    [36, 'hot-key'],
    [44, 'nothing'],
  ],
  'UNREADABLE.unloggedShare': [
    (share) => verdict(asJson(steady({ cache: (at) => (isEvery(share, at) ? '-' : 'HIT') }))),
    [0.93, 'fine'],
    [0.97, 'inconclusive'],
  ],
  'PERIOD.tolerance': [(gapMs) => period(100_000, 100_000, gapMs), [109_000, 100_000], [113_000, undefined]],
  'PERIOD.regularShare': [(regular) => period(...times(regular, () => 10_000), 30_000), [2, undefined], [3, 10_000]],
  'UNREADABLE.share': [
    (count) => verdict(asJson(steady()) + '\nnoise'.repeat(count)),
    [15, 'fine'],
    [25, 'inconclusive'],
  ],
  'UNREADABLE.herdMs': [
    (stepMs) => verdict(asJson([...steady(), ...herd(5, stepMs, { cache: 'FETCHED' })])),
    [2250, 'inconclusive'],
    [2750, 'fine'],
  ],
};

test('every threshold has a log on each side', () => {
  const names = Object.entries(thresholds).flatMap(([group, members]) =>
    Object.keys(members).map((name) => `${group}.${name}`),
  );
  expect(Object.keys(SIDES).sort()).toEqual(names.sort());
});

test.each(Object.keys(SIDES))('%s', async (name) => {
  const [seenFor, ...sides] = SIDES[name];
  for (const [figure, expected] of sides) expect([figure, await seenFor(figure)]).toEqual([figure, expected]);
});
