import type { AccessLog } from '../log/access-log.ts';
import { type Dialect, mayLogWaitersAsMisses } from '../log/dialects/dialect.ts';
import { countOf, type Row, type Rows, where } from '../log/rows.ts';
import { HERD } from '../thresholds.ts';
import { type KeyProfile, type MissRun, missTestOf, overlappingRuns, profileOf, usualMsOf } from './runs.ts';
import type { Suspect } from './suspect.ts';

/** Matches a URL whose query was cut off, or a route template. Either can stand for any number of pages. */
const MANY_PAGES = /\?$|\/(\[[^/]*\]|:\w+|\{[^/]*\}|\*)(?=[/?]|$)/;

/** Requests for one key that missed together, or that were slow together where there is no cache status. */
export interface Herd extends Suspect {
  /** All the key's requests. */
  ofKey: Rows;
  nodes: number;
  /** For how long the misses kept arriving. */
  gatheringMs: number;
  /** What the log lacks to prove a stampede, if anything. */
  lacks?: 'status' | 'hit' | 'node' | 'duration' | 'waiters';
  /** For kinds other than 'stampede', whether the herd is a cause depends on what else was happening. */
  kind: 'stampede' | 'waiters' | 'one per node' | 'timed out' | 'unknown location' | 'unknown key' | 'never answered';
}

/** Classifies herds by their own timing, and by that of their key's other requests. */
class HerdClassifier {
  /** A page that is at most this slow is among the quickest of its site. */
  readonly #quickestMs: number;

  constructor(
    private readonly log: AccessLog,
    private readonly dialect: Dialect,
  ) {
    this.#quickestMs = HERD.quickestFactor * Math.max(1, usualMsOf(log, log.byTime));
  }

  lackOf({ rows, shape }: MissRun, key: KeyProfile): Herd['lacks'] {
    const { log, dialect } = this;
    if (countOf(rows, log.isMiss) < HERD.leastSize) return 'status';
    if (key.caching === 'none') return 'hit';
    if (shape.isAmidHits || (dialect.tier === 'cdn' && !log.has.node)) return 'node';
    if (!log.has.duration) return 'duration';
    const mayBeWaiters = mayLogWaitersAsMisses(dialect) || (key.sometimesShares && !key.loadsApart);
    // Timeouts hide when loads ended, and the key's other herds then have to tell.
    const eachHadALoad = rows.every(log.hasFailed) ? key.loadsApart : shape.eachHadALoad;
    return mayBeWaiters && !eachHadALoad ? 'waiters' : undefined;
  }

  /** Undefined if it is no herd after all. */
  kindOf(run: MissRun, key: KeyProfile): Herd['kind'] | undefined {
    const { log, dialect } = this;
    const { rows, shape } = run;
    if (key.isNeverAnswered) return 'never answered';
    if (shape.sharedALoad || (log.timeErrorMs > 0 && key.mostlyShares)) return 'waiters';
    // A page that cannot be cached, or cannot for some callers, has clumps of misses too, and more misses between them.
    if ((key.caching === 'none' || shape.isAmidHits) && !key.comesInVolleys) return undefined;
    const isProven =
      shape.quickMs > 2 * log.timeErrorMs &&
      log.has.duration &&
      key.caching !== 'none' &&
      this.lackOf(run, key) !== 'status';
    if (!isProven && shape.size < HERD.leastUnprovenSize) return undefined;

    const kind = key.caching === 'by time' ? this.#kindByTime(run, key) : 'stampede';
    if (!kind) return undefined;
    if (MANY_PAGES.test(log.name(rows[0] as Row))) return 'unknown key';
    if (shape.hasWaiters || rows.length < HERD.missesPerNode * shape.nodes) return 'one per node';
    // Each further node's first miss is no sign of a stampede.
    if (!isProven && shape.size - shape.nodes + 1 < HERD.leastUnprovenSize) return undefined;
    return dialect.tier === 'cdn' && !log.has.node ? 'unknown location' : kind;
  }

  /** A stall or a slow origin also makes many requests for one page slow at once, but for another length of time. */
  #kindByTime({ rows, shape }: MissRun, key: KeyProfile): Herd['kind'] | undefined {
    if (key.usualMs > Math.max(HERD.cachedPageMs, this.#quickestMs)) return undefined;
    if (shape.fitsOneLoad && key.mostlyFitsOneLoad) return 'stampede';
    // Timeouts hide how long the load took.
    return countOf(rows, this.log.hasFailed) > rows.length / 2 && key.usualMs <= this.#quickestMs
      ? 'timed out'
      : undefined;
  }
}

export function findHerds(log: AccessLog, dialect: Dialect): Herd[] {
  const judge = new HerdClassifier(log, dialect);
  const herds: Herd[] = [];
  for (const ofKey of log.byKey()) {
    if (ofKey.length < HERD.leastSize) continue;
    const misses = where(ofKey, missTestOf(log, ofKey));
    const runs = overlappingRuns(log, misses, ofKey);
    if (runs.length === 0) continue;
    const key = profileOf(log, ofKey, misses, runs);
    for (const run of runs) {
      const [kind, lacks, { rows, shape }] = [judge.kindOf(run, key), judge.lackOf(run, key), run];
      const certainty = lacks ? 'likely' : 'shown';
      if (kind)
        herds.push({
          ...log.rangeOf(rows),
          mode: 'hot-key',
          certainty,
          rows,
          ofKey,
          nodes: shape.nodes,
          gatheringMs: shape.gatheringMs,
          lacks,
          kind,
        });
    }
  }
  return herds;
}
