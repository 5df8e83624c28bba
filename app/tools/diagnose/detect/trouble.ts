import { percentile } from '../../../../shared/stats/numbers.ts';
import type { AccessLog, TimeRange } from '../log/access-log.ts';
import { countOf, groupsOf, type Row, type Rows, runsOf, sampleOf, where } from '../log/rows.ts';
import { EPISODE, SLOW } from '../thresholds.ts';
import { allowedShareOf, baselineValueOf, surgesOf } from './surges.ts';

export const slowAfter = (usualMs: number) => SLOW.factor * usualMs + SLOW.marginMs;

/** Comparable requests: the hits of one route, or that route's other requests. */
interface Peers {
  rows: Rows;
  /** The share of them that may be slow or fail in normal times. */
  allowedShare: number;
}

/** Finds the requests that were slow or failed, and when. It uses durations and HTTP statuses, and needs no cache status. */
export class Trouble {
  /** The periods of trouble, in order. */
  readonly periods: TimeRange[];
  readonly #peers: Peers[] = [];
  readonly #isLate: Uint8Array;
  readonly #isInSurge: Uint8Array;
  /** Requests in a surge of trouble that had to wait for the origin, and not only for the load of their own herd. */
  readonly #queued: Rows;

  /** The misses of a herd are measured against their page's hits, since there may be no other misses to go by. */
  constructor(
    private readonly log: AccessLog,
    herds: { rows: Rows }[],
  ) {
    const isInHerd = new Uint8Array(log.size);
    for (const { rows } of herds) for (const row of rows) isInHerd[row] = 1;
    this.#isLate = new Uint8Array(log.size);
    this.#isInSurge = new Uint8Array(log.size);
    const markSurges = (rows: Rows): number => {
      const allowed = allowedShareOf(log, rows, this.hasSuffered);
      for (const surge of surgesOf(log, rows, this.hasSuffered, () => allowed, EPISODE.leastExcess))
        for (const row of surge) this.#isInSurge[row] = 1;
      return allowed;
    };

    for (const ofRoute of groupsOf(log.byTime, log.route).values()) {
      const hasHits = ofRoute.some(log.isHit);
      for (const rows of groupsOf(ofRoute, (row) => log.isHit(row) || (isInHerd[row] === 1 && hasHits)).values()) {
        const answered = where(rows, (row) => !log.hasFailed(row));
        const calmMs = baselineValueOf(log, answered, (part) => percentile(sampleOf(part, log.duration), 90));
        for (const row of answered) this.#isLate[row] = Number(log.duration(row) > slowAfter(calmMs));
        this.#peers.push({ rows, allowedShare: markSurges(rows) });
      }
    }
    // For trouble that is spread thinly over many routes.
    markSurges(log.byTime);

    const isLull = (from: number, to: number) =>
      to - from > EPISODE.lullMs && log.between(from, to).length > EPISODE.lullRequests;
    const troubled = where(log.byTime, this.isInSurge);
    this.#queued = where(
      troubled,
      (row) => log.mayHaveReachedOrigin(row) && this.hasWaited(row) && (!isInHerd[row] || log.hasFailed(row)),
    );
    this.periods = Array.from(
      runsOf(troubled, (row, previous) => !isLull(log.time(previous), log.time(row))),
      (rows) => log.rangeOf(rows),
    );
  }

  /** It was answered, but far more slowly than comparable requests are in normal times. */
  readonly wasSlow = (row: Row): boolean => this.#isLate[row] === 1;

  readonly hasSuffered = (row: Row): boolean => this.wasSlow(row) || this.log.hasFailed(row);

  /** It was slow or failed, as part of a surge of such requests. */
  readonly isInSurge = (row: Row): boolean => this.#isInSurge[row] === 1;

  /** It was slow, or failed after a wait. A request that failed immediately has some other cause. */
  readonly hasWaited = (row: Row): boolean =>
    this.wasSlow(row) ||
    (this.log.hasFailed(row) && (!this.log.has.duration || this.log.duration(row) > SLOW.marginMs));

  /** Whether the origin had kept several requests waiting since `from`, and had done so until about `to`. */
  wasUnderWay({ from, to }: TimeRange): boolean {
    const witnesses = this.log.between(from, to - this.log.timeErrorMs, this.#queued).subarray(-EPISODE.witnesses);
    return countOf(witnesses, (row) => this.log.end(row) >= to - EPISODE.lullMs) === EPISODE.witnesses;
  }

  /** The requests that had to wait during a stretch, for each group of peers in which more did so than usual. */
  victimsDuring(stretch: TimeRange, isExempt: (row: Row) => boolean): Rows[] {
    return this.#peers.flatMap(({ rows, allowedShare }) => {
      const others = where(this.log.during(stretch, rows), (row) => !isExempt(row));
      const waited = where(others, this.hasWaited);
      return waited.length >= Math.max(EPISODE.leastOfAPage, allowedShare * others.length) ? [waited] : [];
    });
  }
}
