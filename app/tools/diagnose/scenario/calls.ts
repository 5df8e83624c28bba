import { mean } from '../../../../shared/stats/numbers.ts';
import { GOLDEN_SHARE } from '../../../../shared/stats/search.ts';
import { type Analysis, type Episode, isHerd, isWave } from '../incident/episodes.ts';
import { groupsOf, highestOf, lowestOf, type Row, type Rows, where } from '../log/rows.ts';
import type { Kind, Kinds } from './kinds.ts';
import { type Capacity, replay } from './replay.ts';
import type { Timeout } from './timeout.ts';

/** So that the calls that were running when an episode began are there too. */
const LEAD_MS = 2000;
/** A server's own time, within which two durations are the same. */
const NOISE_MS = 10;
/** The first loads of a cause separate its cost from the origin's size, so they weigh this share of all its calls. */
const FIRST_LOADS = { count: 3, weight: 0.25 };

/** A guess at the system behind a log. */
export interface Model extends Capacity {
  costsMs: Map<Kind, number>;
}

/** Real waits, and how to find the same in a replay. */
interface Evidence {
  realMs: Float64Array;
  replayedMs(ends: Float64Array): Float64Array;
  weight: number;
}

/** The log's own requests in one episode, to be replayed through a model and compared with how long they really took. */
export class Calls {
  readonly rows: Rows;
  readonly #arrivals: Float64Array;
  readonly #kinds: (Kind | undefined)[];
  readonly #evidence: Evidence[];

  constructor(
    private readonly analysis: Analysis,
    kinds: Kinds,
    episode: Episode,
    private readonly timeout: Timeout,
    { mostCalls, withHits }: { mostCalls: number; withHits: boolean },
  ) {
    const { log, trouble } = analysis;
    // One that failed at once was turned away, and cost nothing. Nor did one that never got a connection.
    const isCall = (row: Row) =>
      log.reachedOrigin(row) && (!log.hasFailed(row) || (trouble.hasWaited(row) && !timeout.isForConnection));
    const until = highestOf(log.during(episode), log.end);
    const all = where(
      log.between(episode.from - LEAD_MS, until),
      (row) => kinds.of(row) !== undefined && (isCall(row) || (withHits && log.cache(row) === 'hit')),
    );
    const arrivalOf = likelyArrivalsOf(analysis, episode, all);
    this.rows = all.slice(0, mostCalls).sort((a, b) => arrivalOf(a) - arrivalOf(b));
    this.#arrivals = Float64Array.from(this.rows, arrivalOf);
    this.#kinds = Array.from(this.rows, (row) => (isCall(row) ? kinds.of(row) : undefined));

    // Calls that were left out would have slowed down those that were still running.
    const cutAt = all.length > mostCalls ? log.time(all[mostCalls] as Row) : Infinity;
    const rowAt = (at: number) => this.rows[at] as Row;
    const whole = where(
      this.rows.map((_, at) => at),
      (at) => log.end(rowAt(at)) < cutAt,
    );
    const ofKinds = Array.from(groupsOf(whole, (at) => this.#kinds[at]).values(), (positions) =>
      this.#waitsOf(positions),
    );
    const ofCauses = episode.causes.flatMap((cause) => {
      const members = new Set(cause.rows.subarray(0, mostCalls));
      const positions = where(whole, (at) => members.has(rowAt(at)));
      if (positions.length === 0) return [];
      const showsRefill = isHerd(cause) && !timeout.dropsLateAnswers;
      const isOpenEnded =
        showsRefill &&
        (cause.to >= cutAt || log.between(cause.to + log.resolutionMs, Infinity, cause.ofKey).length === 0);
      return [this.#quickestOf(positions), ...(showsRefill ? [this.#refillOf(positions, isOpenEnded)] : [])];
    });
    this.#evidence = [...ofKinds, ...ofCauses];
  }

  /** When each of `rows` would have ended. */
  endsIn(model: Model): Float64Array {
    return replay(
      this.#arrivals,
      Float64Array.from(this.#kinds, (kind) => (kind && model.costsMs.get(kind)) ?? 0),
      model,
    );
  }

  /** The mean logarithm by which replayed waits miss the real ones, for each piece of evidence. */
  errorsIn(model: Model): { error: number; weight: number }[] {
    const ends = this.endsIn(model);
    return this.#evidence.map(({ realMs, replayedMs, weight }) => {
      const replayed = replayedMs(ends);
      let total = 0;
      for (let at = 0; at < realMs.length; at++)
        total += Math.abs(Math.log(((replayed[at] as number) + NOISE_MS) / ((realMs[at] as number) + NOISE_MS)));
      return { error: total / realMs.length, weight };
    });
  }

  /** Where the log does not show the order of calls, they are compared from the quickest to the slowest. */
  #waitsOf(positions: Uint32Array, isSorted = this.analysis.log.timeErrorMs > 0): Evidence {
    const mostMs = this.timeout.cutsDurations ? this.timeout.value : Infinity;
    function waits(msAt: (position: number) => number): Float64Array {
      const all = new Float64Array(positions.length);
      for (let at = 0; at < all.length; at++) all[at] = Math.min(mostMs, msAt(positions[at] as number));
      return isSorted ? all.sort() : all;
    }
    return {
      realMs: waits((at) => this.analysis.log.duration(this.rows[at] as Row)),
      replayedMs: (ends) => waits((at) => (ends[at] as number) - (this.#arrivals[at] as number)),
      weight: positions.length,
    };
  }

  #quickestOf(positions: Uint32Array): Evidence {
    const { realMs, replayedMs } = this.#waitsOf(positions, true);
    return { realMs: realMs.subarray(0, FIRST_LOADS.count), replayedMs, weight: FIRST_LOADS.weight * positions.length };
  }

  /** A herd's first load ended when its last miss came, even if every client had left by then. Or it ended later still. */
  #refillOf(positions: Uint32Array, isOpenEnded: boolean): Evidence {
    const [from, to] = [this.#arrivals[positions[0] as number], this.#arrivals[positions.at(-1) as number]] as [
      number,
      number,
    ];
    return {
      realMs: Float64Array.of(to - from),
      replayedMs: (ends) =>
        Float64Array.of(
          Math.min(
            isOpenEnded ? to : Infinity,
            lowestOf(positions, (at) => ends[at] as number),
          ) - from,
        ),
      weight: FIRST_LOADS.weight * positions.length,
    };
  }
}

/** Times that are cut to the second would blur a stampede. Its misses came one after another, at their key's rate. */
function likelyArrivalsOf({ log }: Analysis, { causes }: Episode, rows: Rows): (row: Row) => number {
  if (log.timeErrorMs === 0) return log.time;
  const arrivals = new Map<Row, number>();
  // Multiples of the golden share spread any run of rows evenly over a range.
  const spread = (row: Row, nth: number, notBefore = -Infinity) => {
    const [earliest, latest] = [Math.max(notBefore, log.time(row) - log.timeErrorMs), log.time(row) + log.timeErrorMs];
    arrivals.set(row, earliest + (latest - earliest) * ((nth * GOLDEN_SHARE) % 1));
  };
  for (const [nth, row] of rows.entries()) spread(row, nth);
  // Among many, the row that seems to have come first is one whose time is too early by as much as it can be.
  for (const wave of causes.filter(isWave))
    for (const [nth, row] of wave.rows.subarray(0, rows.length).entries())
      spread(row, nth, wave.from + log.timeErrorMs);
  for (const herd of causes.filter(isHerd)) {
    const middle = mean(Array.from(herd.rows, log.time));
    for (const [nth, row] of herd.rows.entries())
      arrivals.set(row, middle + ((nth + 0.5) / herd.rows.length - 0.5) * herd.gatheringMs);
  }
  return (row) => arrivals.get(row) as number;
}
