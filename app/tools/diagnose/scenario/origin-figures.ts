import { formatNumber, plural } from '../../../../shared/stats/format.ts';
import { mean, percentile, sum } from '../../../../shared/stats/numbers.ts';
import type { Analysis, Episode } from '../incident/episodes.ts';
import { groupsOf, lowestOf, type Row, where } from '../log/rows.ts';
import { Calls, type Model } from './calls.ts';
import { durationEstimate, type Estimate, guess, measuredDuration, plainEstimate } from './estimate.ts';
import { OriginFit } from './fit-origin.ts';
import type { Kind, Kinds } from './kinds.ts';
import type { Capacity } from './replay.ts';
import type { Timeout } from './timeout.ts';

const GUESSED_COST_MS = 100;
const FEWEST_CALM_ANSWERS = 5;
/** For a 90th percentile to mean something. */
const ENOUGH_FOR_A_SPREAD = 50;
/** Percentiles of a standard normal. */
const [Z_90, Z_99] = [1.282, 2.326];
/** A fit replays its calls about two thousand times, and should take only a few seconds. */
const MOST_FITTED = { calls: 3000, episodes: 4 };
const MOST_REPLAYED_CALLS = 100_000;

/** What the user has said with --set. The capacity is that of all replicas together. */
export interface Given extends Partial<Capacity> {
  costsMs: Map<Kind, number>;
}

export interface OriginFigures {
  /** Each value is the mean, in milliseconds. */
  costs: Map<Kind, Estimate>;
  /** For all replicas together. Each is left out if it set no limit, or was given. */
  cores?: Estimate;
  pool?: Estimate;
  workers?: Estimate;
  /** When a request's call ended, which for one that timed out only the fitted model can tell. */
  endOf(row: Row): number;
}

/** Undefined if too few were answered in calm times. */
function calmCostOf({ calmMs }: Kind): Estimate | undefined {
  if (calmMs.length < FEWEST_CALM_ANSWERS) return undefined;
  const [p50, p90] = [percentile(calmMs, 50), percentile(calmMs, 90)];
  const how = `${plural(calmMs.length, 'call')} to the origin while it was not overloaded`;
  if (p90 < 1.5 * p50 || p50 < 1) return measuredDuration(p50, `the median of ${how}`);
  if (calmMs.length < ENOUGH_FOR_A_SPREAD) return durationEstimate(mean(calmMs), `the mean of ${how}`);
  // The log's own p99 is that of slow clients and of small queues, as much as of the query.
  const sigma = Math.log(p90 / p50) / Z_90;
  const [value, p99] = [p50 * Math.exp(sigma ** 2 / 2), p50 * Math.exp(Z_99 * sigma)];
  return {
    value,
    written: `{ p50: ${durationEstimate(p50, '').written}, p99: ${durationEstimate(p99, '').written} }`,
    how: `from ${how}`,
    isMeasured: true,
  };
}

/** What can be said without a fit. Its pool only makes a first draft of the scenario valid. */
export function unfittedOrigin({ log }: Analysis, kinds: Kinds): OriginFigures {
  function costOf(kind: Kind): Estimate {
    const calls = where(kind.rows, log.reachedOrigin);
    const answers = where(calls, (row) => !log.hasFailed(row));
    if (!log.has.duration) return durationEstimate(GUESSED_COST_MS, guess('the log has no request durations'));
    if (calls.length === 0)
      return durationEstimate(GUESSED_COST_MS, guess('none of these requests reached the origin in the log'));
    return (
      calmCostOf(kind) ??
      durationEstimate(
        lowestOf(answers.length > 0 ? answers : calls, log.duration),
        guess(`it is the quickest of only ${plural(calls.length, 'call')}, so it is unreliable and may be too low`),
      )
    );
  }
  return { costs: new Map(kinds.all.map((kind) => [kind, costOf(kind)])), pool: plainEstimate(1, ''), endOf: log.end };
}

/** `worst` is the episodes that have a cause, the worst first. */
export function originOf(
  analysis: Analysis,
  kinds: Kinds,
  worst: Episode[],
  timeout: Timeout,
  given: Given,
): OriginFigures {
  const { log, trouble, dialect } = analysis;
  const unfitted = unfittedOrigin(analysis, kinds);
  const fitted = log.has.duration ? worst.slice(0, MOST_FITTED.episodes) : [];
  const [first] = fitted;
  if (!first) return withRoomToSpare(unfitted, analysis, given);

  // A hit waits only if it needs a worker, which it does not at a proxy.
  const withHits =
    dialect.tier === 'application' && trouble.victimsDuring(first, (row) => log.cache(row) !== 'hit').length > 0;
  const episodes = fitted.map(
    (episode) =>
      new Calls(analysis, kinds, episode, timeout, { mostCalls: MOST_FITTED.calls / fitted.length, withHits }),
  );
  const called = new Set(
    fitted.flatMap(({ causes }) => causes.flatMap(({ rows }) => [...groupsOf(rows, kinds.of).keys()])),
  );
  const sought = kinds.all.filter((kind) => called.has(kind) && !calmCostOf(kind) && !given.costsMs.has(kind));
  const costsMs = new Map(Array.from(unfitted.costs, ([kind, { value }]) => [kind, given.costsMs.get(kind) ?? value]));
  const fit = new OriginFit({
    episodes,
    costsMs,
    sought,
    given: { ...given, workers: given.workers ?? (withHits ? undefined : Infinity) },
  }).find();

  const replayed = `replaying ${formatNumber(sum(episodes.map(({ rows }) => rows.length)))} of the log's requests reproduces their latencies`;
  const costs = new Map(unfitted.costs);
  const costHow = fit.isCoresSure
    ? `at this cost, ${replayed}`
    : guess('it depends on origin.cores. With twice the cores, it would be twice as high');
  const neverEnded = guess(
    'none of these calls finished in the log. This is twice the lowest cost at which none of them would finish',
  );
  for (const kind of sought) {
    const hasEnded =
      !log.between(first.from + log.resolutionMs, Infinity, kind.rows).every(log.hasFailed) ||
      kind.rows.some((row) => log.isMiss(row) && !log.hasFailed(row));
    const ms = fit.costsMs.get(kind) as number;
    costs.set(kind, hasEnded ? durationEstimate(ms, costHow) : durationEstimate(2 * ms, neverEnded));
  }
  const figureOf = (part: keyof Capacity, how: string) =>
    given[part] || fit[part] === Infinity ? undefined : plainEstimate(fit[part], how);
  const figures = {
    costs,
    cores: figureOf(
      'cores',
      fit.isCoresSure
        ? 'this many cores explain how much the calls slowed each other down. Both this number and the query costs may be too high by a factor of two, so give --set origin.cores if you know it'
        : guess(
            'calls slowed each other down, but the log reveals only the ratio of query cost to cores, not the number of cores. Give --set origin.cores',
          ),
    ),
    pool: figureOf('pool', `calls queued. With this many connections, ${replayed}`),
    workers: figureOf('workers', `even cache hits had to wait. With this many workers, ${replayed}`),
    endOf: endsOf(analysis, kinds, worst, timeout, fit),
  };
  return fit.cores === Infinity && fit.pool === Infinity ? withRoomToSpare(figures, analysis, given) : figures;
}

/** A scenario needs some limit. */
function withRoomToSpare(figures: OriginFigures, { log }: Analysis, given: Given): OriginFigures {
  if (given.cores || given.pool) return { ...figures, pool: undefined };
  const calls = where(log.byTime, log.reachedOrigin);
  const ends = Float64Array.from(calls, log.end).sort();
  let [ended, atOnce] = [0, 1];
  for (const [begun, row] of calls.entries()) {
    while ((ends[ended] ?? Infinity) <= log.time(row)) ended++;
    atOnce = Math.max(atOnce, begun + 1 - ended);
  }
  const why = `the origin never reached a limit in the log. It had up to about ${formatNumber(atOnce)} calls at once, and this is twice that`;
  return { ...figures, pool: plainEstimate(2 * atOnce, guess(why)) };
}

function endsOf(
  analysis: Analysis,
  kinds: Kinds,
  episodes: Episode[],
  timeout: Timeout,
  model: Model,
): OriginFigures['endOf'] {
  const { log } = analysis;
  const ends = new Map<Row, number>();
  for (const episode of timeout.cutsDurations ? episodes : []) {
    const calls = new Calls(analysis, kinds, episode, timeout, {
      mostCalls: MOST_REPLAYED_CALLS - ends.size,
      withHits: false,
    });
    for (const [at, end] of calls.endsIn(model).entries()) ends.set(calls.rows[at] as Row, end);
  }
  return (row) => (log.hasFailed(row) && ends.get(row)) || log.end(row);
}
