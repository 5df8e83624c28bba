import type { CacheContext } from './context.ts';
import { FlightGroup } from './flight-group.ts';
import { secondRead } from './look-up.ts';
import type { Read, Reader } from './reader.ts';

export interface SingleFlight<V> extends Reader<V> {
  /** Lets the next caller start a new flight. Those on the current one still get its result. */
  forget(key: string): void;
}

/** A FlightGroup as a reader. Whatever comes next must read the cache once more before it loads. */
export function inFlights<V>(next: Reader<V>): SingleFlight<V> {
  const flights = new FlightGroup<V>();
  const lead = (read: Read<V>) => flights.run(read.key, () => next(read));

  function joinOrLead(read: Read<V>): Promise<V> {
    const running = flights.running(read.key);
    if (!running) return lead(read);
    read.onShortcut?.('coalesced');
    return running;
  }

  return Object.assign(joinOrLead, { forget: (key: string) => flights.forget(key) });
}

/** Callers that want the same key at the same time share one load, and its value or its error. */
export function singleFlight<V>(cache: CacheContext<V>, next: Reader<V>): SingleFlight<V> {
  return inFlights(secondRead(cache, next));
}
