/**
 * A limit on connections to the shared cache, for an application in which a request holds its connection until it
 * ends, however long the origin takes.
 */
export class Connections {
  refused = 0;
  /** The requests that hold one, each with how many of its reads are using it. */
  readonly #holders = new Map<object, number>();

  constructor(
    private readonly limit: number,
    private readonly onFirstRefusal: () => void,
  ) {}

  /** A request that finds no connection carries on without the cache. */
  hold<T>(request: object, cached: () => Promise<T>, uncached: () => Promise<T>): Promise<T> {
    if (!this.#holders.has(request) && this.#holders.size >= this.limit) {
      if (this.refused++ === 0) this.onFirstRefusal();
      return uncached();
    }
    this.#count(request, 1);
    return cached().finally(() => this.#count(request, -1));
  }

  #count(request: object, moreReads: number): void {
    const reads = (this.#holders.get(request) ?? 0) + moreReads;
    if (reads > 0) this.#holders.set(request, reads);
    else this.#holders.delete(request);
  }
}
