/** One burst's view of the origin. */
export class BurstTally {
  computations = 0;
  depth = 0;
  atOrigin = 0;
}

/**
 * Measures stampede depth per key. A burst also sees the computations of other bursts on its key for as long as
 * one of its own is at the origin, which is how separate requests are found to stampede.
 */
export class DepthMeter {
  readonly #keys = new Map<string, { depth: number; present: Set<BurstTally> }>();
  total = 0;

  get busyKeys(): string[] {
    return [...this.#keys.keys()];
  }

  admitted(key: string, burst: BurstTally): void {
    const busy = this.#keys.get(key) ?? { depth: 0, present: new Set() };
    this.#keys.set(key, busy);
    this.total++;
    burst.computations++;
    burst.atOrigin++;
    busy.depth++;
    for (const witness of busy.present.add(burst)) witness.depth = Math.max(witness.depth, busy.depth);
  }

  finished(key: string, burst: BurstTally): void {
    const busy = this.#keys.get(key);
    if (--burst.atOrigin === 0) busy?.present.delete(burst);
    if (busy && --busy.depth === 0) this.#keys.delete(key);
  }
}
