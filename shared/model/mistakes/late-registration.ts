import type { Reader } from '../../library/cache/reader.ts';

/**
 * MISTAKE: single-flight that awaits between looking for a flight and publishing its own. Everyone who arrives in
 * that gap finds none, and leads. Compare the library's single-flight.ts.
 */
export function lateRegistration<V>(next: Reader<V>): Reader<V> {
  const flights = new Map<string, Promise<V>>();
  return async (read) => {
    const running = flights.get(read.key);
    if (running) {
      read.onShortcut?.('coalesced');
      return running;
    }
    // Any await will do: a log call, a metric, a feature flag.
    await Promise.resolve();
    const flight = next(read).finally(() => flights.delete(read.key));
    flights.set(read.key, flight);
    return flight;
  };
}
