import { Heap } from '../../../shared/library/collections/heap.ts';
import type { EvictionPolicy } from '../../../shared/library/stores/eviction-policy.ts';

interface Ticket {
  key: string;
  nextUse: number;
  heapIndex: number;
}

/**
 * Belady's rule: drop the key whose next use is furthest away. It needs the future, so it is only a bound.
 * `position` tells which request of the trace is being served.
 */
export function optimal(trace: Int32Array, position: () => number): EvictionPolicy<Ticket> {
  const nextUse = new Int32Array(trace.length);
  const upcoming = new Map<number, number>();
  for (let index = trace.length - 1; index >= 0; index--) {
    nextUse[index] = upcoming.get(trace[index] as number) ?? trace.length;
    upcoming.set(trace[index] as number, index);
  }
  upcoming.clear();

  const furthestFirst = new Heap<Ticket>((a, b) => a.nextUse > b.nextUse);
  function touch(ticket: Ticket): Ticket {
    furthestFirst.remove(ticket);
    ticket.nextUse = nextUse[position()] as number;
    furthestFirst.add(ticket);
    return ticket;
  }
  return {
    add: (key) => touch({ key, nextUse: 0, heapIndex: -1 }),
    touch,
    remove: (ticket) => furthestFirst.remove(ticket),
    victim: () => furthestFirst.first?.key as string,
  };
}
