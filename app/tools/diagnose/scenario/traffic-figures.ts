import { formatDuration } from '../../../../shared/stats/duration.ts';
import { formatNumber, plural } from '../../../../shared/stats/format.ts';
import { mean, percentile, sum, times } from '../../../../shared/stats/numbers.ts';
import { binarySearch } from '../../../../shared/stats/search.ts';
import { type Analysis, isHerd } from '../incident/episodes.ts';
import type { AccessLog, TimeRange } from '../log/access-log.ts';
import { type Row, where } from '../log/rows.ts';
import { type Estimate, type Group, plainEstimate, rounded } from './estimate.ts';
import type { Kind } from './kinds.ts';

/** Times the key's usual rate. */
const CROWD_FACTOR = 3;
const PARTS = 20;
const MOST_KEYS = 50_000;
const SKEW_STEP = 0.05;

/** When a kind's requests come. A hot key's herd that is far bigger than its rate explains was a crowd. */
export function demandOf(analysis: Analysis, kind: Kind, window: TimeRange): Group {
  const { log, episodes } = analysis;
  const all = log.between(window.from, window.to, kind.rows);
  const herds = episodes
    .flatMap(({ causes }) => causes.filter(isHerd))
    .filter(
      ({ rows, from }) =>
        kind.role === 'hot' &&
        log.key(rows[0] as Row) === log.key(all[0] as Row) &&
        from >= window.from &&
        from < window.to,
    );
  const members = new Set(herds.flatMap(({ rows }) => [...rows]));
  const others = where(all, (row) => !members.has(row));
  const herdsMs = sum(herds.map(({ from, to }) => to - from + log.resolutionMs));
  const [first, last] = [herds[0], herds.at(-1)];
  if (
    !first ||
    !last ||
    members.size / herdsMs < (CROWD_FACTOR * others.length) / Math.max(1, window.to - window.from - herdsMs)
  )
    return { rps: rateOf(log, all, window), arrivals: arrivalsOf(analysis, all, window) };

  const ms = (span: number) => `${Math.max(1, Math.round(span))}ms`;
  const batches =
    herds.length > 1 ? `, batches: ${herds.length}, every: ${ms((last.from - first.from) / (herds.length - 1))}` : '';
  // A little late, so that a TTL that was rounded has run out.
  const at = ms(1.01 * (first.from - window.from));
  const crowd = `{ size: ${members.size}, at: ${at}, within: ${ms(mean(herds.map(({ gatheringMs }) => gatheringMs)))}${batches} }`;
  return {
    rps: others.length > 0 && rateOf(log, others, window),
    crowd: plainEstimate(crowd, 'these requests arrived much faster than usual'),
  };
}

/** One rate, or a rate for each part of the time if they differ by more than chance and by enough to matter. */
function rateOf(log: AccessLog, rows: Uint32Array, { from, to }: TimeRange): Estimate {
  const value = (1000 * rows.length) / (to - from);
  const partMs = Math.max(2000, Math.round((to - from) / PARTS / 1000) * 1000);
  const counts = times(
    Math.floor((to - from) / partMs),
    (part) => log.between(from + part * partMs, from + (part + 1) * partMs, rows).length,
  );
  const usual = mean(counts);
  const how = `${plural(rows.length, 'request')} in ${formatDuration(to - from)}`;
  // Times that are cut to the second may move half a second's requests into the next part.
  const allowed = Math.max(5 * Math.sqrt(usual), usual * (0.25 + log.timeErrorMs / partMs));
  if (counts.every((count) => Math.abs(count - usual) <= allowed))
    return { value, written: String(rounded(value)), how };
  const points = counts.map((count, part) => `${((part + 0.5) * partMs) / 1000}s: ${rounded((1000 * count) / partMs)}`);
  return {
    value,
    written: `{ 0s: ${rounded((1000 * (counts[0] ?? 0)) / partMs)}, ${points.join(', ')} }`,
    how: `${how}, counted in steps of ${formatDuration(partMs)}`,
  };
}

/** Requests that come at random vary from one second to the next by about the root of their number. */
function arrivalsOf({ log, trouble }: Analysis, rows: Uint32Array, { from, to }: TimeRange): Estimate<string> {
  const seconds = times(
    Math.min(600, Math.floor((to - from) / 1000)),
    (second) => Math.ceil(from / 1000 + second) * 1000,
  );
  const calm = seconds.filter(
    (at) => !trouble.periods.some((period) => at > period.from - 2000 && at < period.to + 2000),
  );
  const counts = calm.map((at) => log.between(at, at + 1000, rows).length);
  const usual = percentile(counts, 50);
  const isEven =
    counts.length >= 10 &&
    usual >= 5 &&
    percentile(
      counts.map((count) => Math.abs(count - usual)),
      75,
    ) <
      0.4 * Math.sqrt(usual);
  return isEven
    ? plainEstimate('even', 'each second had nearly the same number of requests')
    : plainEstimate('poisson', 'the requests in each second varied at least as much as random arrivals do');
}

/** How many keys, and the skew at which the top tenth of them get the share of requests that they got. */
export function keyEstimatesOf(
  log: AccessLog,
  rows: Uint32Array,
): { keys: Estimate<number | string>; skew?: Estimate } {
  const byKey = new Map<number, number>();
  for (const row of rows) byKey.set(log.key(row), (byKey.get(log.key(row)) ?? 0) + 1);
  const counts = [...byKey.values()].sort((a, b) => b - a);
  const keys = Math.min(counts.length, MOST_KEYS);
  const seen = plainEstimate(
    keys,
    keys < counts.length
      ? `the log has ${formatNumber(counts.length)} different URLs, but this many are enough for the simulation`
      : 'the number of different URLs in the log',
  );
  if (keys < 10) return { keys: seen };

  const top = Math.ceil(keys / 10);
  // By chance alone the top keys of an even spread get more than their share, the more so the fewer the requests.
  const byChance = 1.75 * top * Math.sqrt(rows.length / keys);
  const share = (sum(counts.slice(0, top)) - byChance) / rows.length;
  const shareAt = (skew: number) => {
    const weights = times(keys, (rank) => (rank + 1) ** -skew);
    return sum(weights.slice(0, top)) / sum(weights);
  };
  const skew = rounded(binarySearch(3 / SKEW_STEP, (step) => shareAt((step + 0.5) * SKEW_STEP) >= share) * SKEW_STEP);
  return {
    keys: seen,
    skew: plainEstimate(skew, 'from the share of requests that went to the most popular 10% of keys'),
  };
}
