import type { Reader } from '../../shared/library/cache/reader.ts';

/**
 * A cache server's limit on connections, as a PHP-FPM application meets it: a request connects first and lets go
 * only when it ends, however long the origin takes. One that cannot connect carries on without the cache.
 */
export class CacheConnections {
  refused = 0;
  #open = 0;

  constructor(
    private readonly limit: number,
    private readonly onFirstRefusal: () => void,
  ) {}

  through<V>(cached: Reader<V>): Reader<V> {
    return async (read) => {
      if (this.#open >= this.limit) {
        if (this.refused++ === 0) this.onFirstRefusal();
        return read.load(read);
      }
      this.#open++;
      try {
        return await cached(read);
      } finally {
        this.#open--;
      }
    };
  }
}
