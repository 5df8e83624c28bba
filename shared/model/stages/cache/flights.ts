import type { WaitGauge } from '../../../engine/wait-places.ts';
import type { Read, Reader } from '../../../library/cache/reader.ts';
import { inFlights, type SingleFlight } from '../../../library/cache/single-flight.ts';
import type { SimulatedValue } from '../flow.ts';
import { type RequestRead, withOnUnanswerable } from './request-read.ts';

/**
 * The library's single-flight, with a gauge of the callers that wait. In a collapse, a load may have no chance of
 * starting before the run ends. Its callers then get a promise that never settles, and only its key is kept, so that a
 * million of them take little memory.
 */
export function countedFlights(load: Reader<SimulatedValue>, waiting: WaitGauge): SingleFlight<SimulatedValue> {
  const endless = new Set<string>();
  let led = 0;
  const flights = inFlights<SimulatedValue>((read) => {
    led++;
    return load(withOnUnanswerable(read, () => letGo(read)));
  });

  function letGo(read: Read<SimulatedValue>): void {
    endless.add(read.key);
    // A flight is registered only after its load has started.
    queueMicrotask(() => flights.forget(read.key));
    (read as RequestRead).request.onUnanswerable?.();
  }

  function joinEndless(read: Read<SimulatedValue>): Promise<SimulatedValue> {
    read.onShortcut?.('coalesced');
    (read as RequestRead).request.onUnanswerable?.();
    return new Promise(() => {});
  }

  const stopWaiting = () => waiting(-1);
  function joinOrLead(read: Read<SimulatedValue>): Promise<SimulatedValue> {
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
