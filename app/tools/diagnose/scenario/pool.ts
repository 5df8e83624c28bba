import { Heap } from '../../../../shared/collections/heap.ts';
import { firstWhere } from '../../../../shared/collections/search.ts';
import { formatNumber } from '../../../../shared/stats/format.ts';
import { mean, sum } from '../../../../shared/stats/numbers.ts';
import type { Scene } from '../incident/account.ts';
import type { Incident } from '../incident/incidents.ts';
import type { Kind } from '../incident/kinds.ts';
import { type AccessLog, countOf, type Row } from '../log/access-log.ts';
import { type Figure, guess, isGuess, plain } from './figure.ts';

const MOST_CALLS = 100_000;
const LEAD_MS = 2000;
/** Spreads any run of rows evenly over a range. */
const GOLDEN_RATIO = 0.618_034;

interface Call {
  at: number;
  costMs: number;
  tookMs: number;
}

/**
 * The log's own calls to the origin are replayed through pools of different sizes. The one in which they wait as long
 * in all as they did is the estimate. How many then fail is left for the simulation to find.
 */
export function poolOf(
  scene: Scene,
  rows: Uint32Array,
  incidents: Incident[],
  costs: Map<Kind, Figure>,
  timeoutMs: number,
): Figure {
  const { log, kinds, trouble } = scene;
  const costOf = (row: Row) => costs.get(kinds.of(row) as Kind)?.value ?? 0;
  const queued = incidents.filter(({ from, to }) =>
    trouble.spells.some((spell) => spell.from <= to && spell.to >= from),
  );
  const stretches =
    queued.length > 0 ? queued.map(({ from, to }) => log.between(from - LEAD_MS, to + LEAD_MS, rows)) : [rows];
  const calls = callsOf(log, stretches, incidents, costOf);
  const unqueued = replay(calls, Infinity, timeoutMs);
  const tookMs = sum(calls.map((call) => Math.min(call.tookMs, timeoutMs)));
  const atOnce = Math.max(1, unqueued.mostAtOnce);
  if (queued.length === 0 || tookMs < 1.2 * unqueued.totalMs)
    return plain(
      2 * atOnce,
      guess(
        `the origin queued too little to tell, and had up to about ${formatNumber(atOnce)} calls at once. This is twice that`,
      ),
    );

  const errorMs = (pool: number) => replay(calls, pool, timeoutMs).totalMs - tookMs;
  const enough = firstWhere(atOnce, (below) => errorMs(below + 1) <= 0) + 1;
  const closest = enough > 1 && errorMs(enough - 1) < -errorMs(enough) ? enough - 1 : enough;
  const least = leastPool(log, stretches, costOf);
  const how =
    least > closest
      ? 'the least that could give the most answers that the origin gave in one second'
      : `the size at which ${formatNumber(calls.length)} of the log's calls, replayed, wait as long as they did`;
  const restsOnGuess = [...costs].some(
    ([kind, cost]) => isGuess(cost) && countOf(kind.rows, log.reachedOrigin) > calls.length / 10,
  );
  return plain(Math.max(least, closest), restsOnGuess ? guess(`${how}, at a cost that is a guess`) : how);
}

/** When nearly all calls time out, their waits say little. The work that ended in one second still fitted the pool. */
function leastPool(log: AccessLog, stretches: Uint32Array[], costOf: (row: Row) => number): number {
  const seconds = new Map<number, { workMs: number; longestMs: number }>();
  for (const row of new Set(stretches.flatMap((rows) => [...rows]))) {
    const isEndKnown = log.doubtMs === 0 || Math.abs(log.end(row) - log.doubtMs - log.stamp(row)) < 1;
    if (!isEndKnown || !log.reachedOrigin(row) || log.hasFailed(row)) continue;
    const costMs = Math.min(costOf(row), log.duration(row));
    const second = Math.floor(log.end(row) / 1000);
    const { workMs = 0, longestMs = 0 } = seconds.get(second) ?? {};
    seconds.set(second, { workMs: workMs + costMs, longestMs: Math.max(longestMs, costMs) });
  }
  return Math.round(
    Math.max(0, ...Array.from(seconds.values(), ({ workMs, longestMs }) => workMs / (1000 + longestMs))),
  );
}

function callsOf(
  log: AccessLog,
  stretches: Uint32Array[],
  incidents: Incident[],
  costOf: (row: Row) => number,
): Call[] {
  // Times that are cut to the second would blur a stampede. Its misses came one after another, during one load.
  const sharpened = new Map<Row, number>();
  for (const { suspect, episode } of log.doubtMs > 0 ? incidents.flatMap(({ causes }) => causes) : []) {
    const { rows, from, to } = episode;
    const loadMs = rows.reduce((ms, row) => Math.min(ms, log.duration(row)), Infinity);
    if (!suspect.key || to - from > loadMs + 2 * log.doubtMs) continue;
    const middle = mean(Array.from(rows, log.time));
    for (const [nth, row] of rows.entries()) sharpened.set(row, middle + ((nth + 0.5) / rows.length - 0.5) * loadMs);
  }

  const rows = new Set<Row>();
  for (const stretch of stretches) {
    // One that failed at once was turned away, and cost nothing.
    for (const row of stretch)
      if (
        rows.size < MOST_CALLS &&
        log.reachedOrigin(row) &&
        !(log.hasFailed(row) && log.duration(row) < costOf(row) / 2)
      )
        rows.add(row);
  }
  const calls = [...rows].map((row, nth) => ({
    at: sharpened.get(row) ?? log.time(row) + log.doubtMs * (2 * ((nth * GOLDEN_RATIO) % 1) - 1),
    costMs: costOf(row),
    tookMs: log.duration(row),
  }));
  return calls.sort((a, b) => a.at - b.at);
}

/** First come, first served. A call whose client has left is still worked on. */
function replay(calls: Call[], pool: number, timeoutMs: number) {
  const running = new Heap<{ endsAt: number; heapIndex: number }>((a, b) => a.endsAt < b.endsAt);
  let [count, mostAtOnce, totalMs] = [0, 0, 0];
  for (const { at, costMs } of calls) {
    let startsAt = at;
    for (let first = running.first; first && (first.endsAt <= at || count >= pool); first = running.first) {
      startsAt = Math.max(startsAt, first.endsAt);
      running.remove(first);
      count--;
    }
    running.add({ endsAt: startsAt + costMs, heapIndex: -1 });
    mostAtOnce = Math.max(mostAtOnce, ++count);
    totalMs += Math.min(startsAt + costMs - at, timeoutMs);
  }
  return { totalMs, mostAtOnce };
}
