import type { CacheContext } from './context.ts';
import { secondRead } from './look-up.ts';
import type { Read, Reader, Validate } from './reader.ts';
import type { SingleFlight } from './single-flight.ts';

interface Flight<V> {
  readonly result: Promise<V>;
  /** Unset until the flight reads its value. A caller who joins before then cannot get an outdated one. */
  validate: Validate | undefined;
}

/**
 * Single-flight in front of `distributedLock`, for keys that other processes invalidate.
 *
 * Invariant: a caller gets a flight's value only if the flight asked for it after the caller came, or the store said
 * after the caller came that it was still current. So no caller gets a value that was invalidated before its call.
 */
export function checkedFlights<V>(cache: CacheContext<V>, next: Reader<V>): SingleFlight<V> {
  const flights = new Map<string, Flight<V>>();

  function close(key: string, flight: Flight<V>): void {
    if (flights.get(key) === flight) flights.delete(key);
  }

  function lead(read: Read<V>): Promise<V> {
    const onFetch = (validate: Validate) => {
      flight.validate = validate;
    };
    const result = next({ ...read, onFetch }).finally(() => close(read.key, flight));
    const flight: Flight<V> = { result, validate: undefined };
    flights.set(read.key, flight);
    return result;
  }

  function join(flight: Flight<V>, read: Read<V>): Promise<V> {
    read.onShortcut?.('coalesced');
    return flight.result;
  }

  // A flight that is open by now began after this caller came, so no caller is turned away twice.
  const startAgain = secondRead(cache, (read) => {
    const flight = flights.get(read.key);
    return flight ? join(flight, read) : lead(read);
  });

  async function joinIfCurrent(flight: Flight<V>, read: Read<V>): Promise<V> {
    const state = await flight.validate?.();
    if (state === 'current') return join(flight, read);
    if (state === 'unknown') {
      // Loads then run one after another, or each new caller would start one. An error is never outdated.
      const [{ status }] = await Promise.allSettled([flight.result]);
      if (status === 'rejected') return join(flight, read);
    }
    close(read.key, flight);
    return startAgain(read);
  }

  function joinOrLead(read: Read<V>): Promise<V> {
    const flight = flights.get(read.key);
    if (!flight) return lead(read);
    return flight.validate ? joinIfCurrent(flight, read) : join(flight, read);
  }

  return Object.assign(joinOrLead, { forget: (key: string) => void flights.delete(key) });
}
