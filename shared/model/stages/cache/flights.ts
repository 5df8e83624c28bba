import type { WaitGauge } from '../../../engine/wait-places.ts';
import type { Read, Reader } from '../../../library/cache/reader.ts';
import { inFlights, type SingleFlight } from '../../../library/cache/single-flight.ts';
import type { Value } from '../flow.ts';
import { type RequestRead, withOnNever } from './request-read.ts';

/**
 * The library's flights, with a count of the callers that join one. In a collapse, a flight's load may have no chance
 * of starting before the run ends. Its callers then wait for ever, and only its key is kept, so that a million of them
 * take little memory.
 */
export function countedFlights(load: Reader<Value>, waiting: WaitGauge): SingleFlight<Value> {
  const endless = new Set<string>();
  let led = 0;
  const flights = inFlights<Value>((read) => {
    led++;
    return load(withOnNever(read, () => letGo(read)));
  });

  function letGo(read: Read<Value>): void {
    endless.add(read.key);
    // A flight goes on record only after it has started its load.
    queueMicrotask(() => flights.forget(read.key));
    (read as RequestRead).request.onNever?.();
  }

  function joinEndless(read: Read<Value>): Promise<Value> {
    read.onShortcut?.('coalesced');
    (read as RequestRead).request.onNever?.();
    return new Promise(() => {});
  }

  const stopWaiting = () => waiting(-1);
  function joinOrLead(read: Read<Value>): Promise<Value> {
    const ledBefore = led;
    const answer = endless.has(read.key) ? joinEndless(read) : flights(read);
    if (led === ledBefore && !read.background) {
      waiting(1);
      answer.then(stopWaiting, stopWaiting);
    }
    return answer;
  }

  function forget(key: string): void {
    endless.delete(key);
    flights.forget(key);
  }
  return Object.assign(joinOrLead, { forget });
}
