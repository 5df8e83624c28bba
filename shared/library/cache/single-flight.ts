import type { CacheContext } from './context.ts';
import { secondRead } from './look-up.ts';
import type { Read, Reader } from './reader.ts';

export interface SingleFlight<V> extends Reader<V> {
  /** Lets the next caller start a new flight. Those on the current one still get its result. */
  forget(key: string): void;
}

/**
 * Callers that want the same key at the same time share one load, and its value or its error.
 *
 * Invariant: there is no await between finding no flight and publishing one. JavaScript runs one caller at a
 * time, so that is all the locking it takes.
 */
export function singleFlight<V>(cache: CacheContext<V>, next: Reader<V>): SingleFlight<V> {
  const flights = new Map<string, Promise<V>>();
  const lead = secondRead(cache, next);

  function joinOrLead(read: Read<V>): Promise<V> {
    const running = flights.get(read.key);
    if (running) {
      read.onShortcut?.('coalesced');
      return running;
    }
    // The flight is gone before its callers resume, so one that retries after an error loads afresh.
    const flight = lead(read).finally(() => {
      // A forgotten flight must not remove its successor.
      if (flights.get(read.key) === flight) flights.delete(read.key);
    });
    flights.set(read.key, flight);
    return flight;
  }

  return Object.assign(joinOrLead, { forget: (key: string) => void flights.delete(key) });
}
