import type { Clock } from '../library/time/clock.ts';
import { round } from '../stats/numbers.ts';
import { binarySearch } from '../stats/search.ts';

interface Acknowledged {
  version: number;
  at: number;
}

/** The truth that reads are judged against: which version of each row had been acknowledged, and when. */
export class WriteHistory<Id = number> {
  readonly #rows = new Map<Id, { writes: number; versions: Acknowledged[] }>();
  #lastVersion = 0;
  #staleReads = 0;
  #maxStalenessMs = 0;

  /** `horizonMs` is the longest that any copy of a value can live. Older history is dropped. */
  constructor(
    private readonly clock: Clock,
    private readonly horizonMs: number,
  ) {}

  /** Runs a write of a new version, which counts as acknowledged when it resolves. */
  async write(id: Id, write: (version: number) => Promise<unknown>): Promise<void> {
    const version = ++this.#lastVersion;
    await write(version);
    this.acknowledge(id, version);
  }

  acknowledge(id: Id, version: number): void {
    const row = this.#rows.get(id) ?? { writes: 0, versions: [] };
    this.#rows.set(id, row);
    row.writes++;
    const at = this.clock.now();
    if (version > (row.versions.at(-1)?.version ?? 0)) row.versions.push({ version, at });
    if (at - (row.versions[0] as Acknowledged).at > 2 * this.horizonMs) {
      row.versions = row.versions.filter(
        (kept, index, all) => at - kept.at <= this.horizonMs || index === all.length - 1,
      );
    }
  }

  /** Runs a read, and notes whether it returned less than had been acknowledged when it began. */
  async read<Version extends number | null>(id: Id, read: () => Promise<Version>): Promise<Version> {
    const beganAt = this.clock.now();
    const newest = this.#rows.get(id)?.versions.at(-1)?.version ?? 0;
    const version = await read();
    if (version === null || version >= newest) return version;
    this.#staleReads++;
    this.#maxStalenessMs = Math.max(this.#maxStalenessMs, beganAt - this.#outdatedAt(id, version));
    return version;
  }

  /** Counts acknowledged writes that the database does not have. `writesIn` returns the database's count for a row. */
  lostWrites(writesIn: (id: Id) => number): number {
    return [...this.#rows].reduce((lost, [id, { writes }]) => lost + Math.max(0, writes - writesIn(id)), 0);
  }

  metrics() {
    return { stale_reads: this.#staleReads, max_staleness_ms: round(this.#maxStalenessMs) };
  }

  #outdatedAt(id: Id, version: number): number {
    const versions = this.#rows.get(id)?.versions ?? [];
    return (
      versions[binarySearch(versions.length, (index) => (versions[index] as Acknowledged).version > version)]?.at ??
      Infinity
    );
  }
}
