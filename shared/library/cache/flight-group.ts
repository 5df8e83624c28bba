/**
 * Single-flight: callers that want the same key at the same time share one call, and its value or its error.
 * Nothing is kept once the call has ended.
 *
 * Invariant: there is no await between finding no flight and publishing one. JavaScript runs one caller at a
 * time, so that is all the locking it takes. `work` must not ask for its own key.
 */
export class FlightGroup<V = unknown> {
  readonly #flights = new Map<string, Promise<V>>();

  run(key: string, work: () => V | PromiseLike<V>): Promise<V> {
    const running = this.#flights.get(key);
    if (running) return running;

    // The flight is gone before its callers resume, so one that retries after an error starts afresh.
    const flight = new Promise<V>((resolve) => resolve(work())).finally(() => {
      // A forgotten flight must not remove its successor.
      if (this.#flights.get(key) === flight) this.#flights.delete(key);
    });
    this.#flights.set(key, flight);
    return flight;
  }

  /** The flight that a caller would join now, if there is one. */
  running(key: string): Promise<V> | undefined {
    return this.#flights.get(key);
  }

  /** Lets the next caller start a new flight. Those on the current one still get its result. */
  forget(key: string): void {
    this.#flights.delete(key);
  }
}
