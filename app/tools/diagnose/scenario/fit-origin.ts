import { mean, percentile, sum } from '../../../../shared/stats/numbers.ts';
import { goldenSectionSearch } from '../../../../shared/stats/search.ts';
import type { Calls, Model } from './calls.ts';
import type { Kind } from './kinds.ts';
import type { Capacity } from './replay.ts';

/** A coarse grid of sizes. The best of them is close enough to the true size for a local search to find it. */
const SIZES = [1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 32, 40, 50, 64, 80, 100, 128, 160, 200, 300, 500];
const CORES = [1, 2, 4, 8, 16, 32, 64];
/** A cost is sought from this share of its kind's quickest answer up to twice that answer. */
const COST_SEARCH = { leastShare: 1 / 512, mostShare: 2, steps: 10, lastSteps: 18 };
/** A call that ran alone shows its cost directly. It weighs little, since such calls are few and a first one is often slow. */
const LONE_CALL_WEIGHT = 0.2;
/** A model must lower the error by both this share and this amount to be preferred to a simpler one. */
const BETTER = { share: 0.85, error: 0.01 };

export interface Fit extends Model {
  /** The mean logarithm by which replayed waits miss the real ones. */
  error: number;
}

export interface Found extends Fit {
  /** False if other cores, with costs in proportion, fit about as well. */
  isCoresSure: boolean;
}

export interface FitTask {
  episodes: Calls[];
  /** The cost of each kind. For the kinds in `sought`, it is their quickest answer, from which the search starts. */
  costsMs: Map<Kind, number>;
  sought: Kind[];
  /** What the user has said, or the log has ruled out. */
  given: Partial<Capacity>;
}

const isClearlyBetter = (one: Fit, other: Fit) => one.error < BETTER.share * other.error - BETTER.error;
const bestOf = (fits: Fit[]) => fits.reduce((a, b) => (b.error < a.error ? b : a));

/**
 * Finds the capacity at which a replay of the log's calls gives the latencies that they really had. That distinguishes
 * a queue from shared cores. In a queue, the first calls run at full speed and each later one waits longer. On shared
 * cores, all calls that run together are equally slow, including the first.
 */
export class OriginFit {
  readonly #sizes: number[];

  constructor(private readonly task: FitTask) {
    this.#sizes = SIZES.filter((size) => task.episodes.some(({ rows }) => size <= rows.length));
  }

  find(): Found {
    const { workers, pool } = this.task.given;
    let found = this.#withWorkers(workers ?? Infinity);
    if (!workers) {
      const limited = bestOf(
        this.#sizes.map((size) => this.#fitted({ ...found, workers: size, pool: pool ?? Infinity })),
      );
      // The cores and the pool were fitted to waits that the workers explain, so they are sought again.
      if (isClearlyBetter(limited, found)) found = this.#withWorkers(limited.workers);
    }
    const parts = ['pool', 'workers', ...(found.isCoresSure ? (['cores'] as const) : [])] as const;
    const refined = parts.reduce((fit: Fit, part) => this.#refined(fit, part), found);
    return { ...this.#fitted(refined, COST_SEARCH.lastSteps), isCoresSure: found.isCoresSure };
  }

  /** A plain queue is the simplest model, and after it the fewest cores. */
  #withWorkers(workers: number): Found {
    const { cores } = this.task.given;
    const byCores = (cores ? [cores] : [Infinity, ...CORES]).map((each) => this.#withCores(each, workers));
    const best = bestOf(byCores);
    const rivals = byCores.filter((fit) => !isClearlyBetter(best, fit));
    const simplest = rivals[0] as Fit;
    if (simplest === byCores[0]) return { ...simplest, isCoresSure: true };
    return rivals.length > 2 ? { ...simplest, isCoresSure: false } : { ...best, isCoresSure: true };
  }

  #withCores(cores: number, workers: number): Fit {
    const { pool } = this.task.given;
    const unlimited = this.#fitted({ cores, workers, pool: pool ?? Infinity });
    const sizes = pool ? [] : this.#sizes.filter((size) => cores === Infinity || size > cores || this.task.given.cores);
    const limited = bestOf([unlimited, ...sizes.map((size) => this.#fitted({ cores, workers, pool: size }))]);
    return isClearlyBetter(limited, unlimited) ? limited : unlimited;
  }

  /** Moves one part in steps of about a twentieth, for as long as that helps. */
  #refined(start: Fit, part: keyof Capacity): Fit {
    if (this.task.given[part] || start[part] === Infinity) return start;
    const step = Math.ceil(start[part] / 20);
    for (let fit = start; ; ) {
      const sizes = [fit[part] - step, fit[part] + step].filter((size) => size > 0);
      const next = bestOf([fit, ...sizes.map((size) => this.#fitted({ ...fit, [part]: size }))]);
      if (next === fit) return fit;
      fit = next;
    }
  }

  /** With the costs that fit this capacity best. */
  #fitted({ cores, pool, workers }: Capacity, steps = COST_SEARCH.steps): Fit {
    const { costsMs, sought, episodes } = this.task;
    function at(logShare: number): Fit {
      const scaled = new Map(
        Array.from(costsMs, ([kind, ms]) => [kind, sought.includes(kind) ? Math.exp(logShare) * ms : ms]),
      );
      const model = { cores, pool, workers, costsMs: scaled };
      const errors = episodes.flatMap((calls) => calls.errorsIn(model));
      const ofReplay = sum(errors.map(({ error, weight }) => error * weight)) / sum(errors.map(({ weight }) => weight));
      const ofLoneCalls = sought.flatMap((kind) =>
        kind.calmMs.length > 0
          ? Math.abs(Math.log((scaled.get(kind) as number) / Math.max(1, percentile(kind.calmMs, 50))))
          : [],
      );
      return { ...model, error: ofReplay + LONE_CALL_WEIGHT * mean(ofLoneCalls) };
    }
    const { leastShare, mostShare } = COST_SEARCH;
    return sought.length === 0 ? at(0) : goldenSectionSearch(Math.log(leastShare), Math.log(mostShare), steps, at);
  }
}
