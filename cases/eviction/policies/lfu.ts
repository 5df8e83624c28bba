import { Heap } from '../../../shared/library/collections/heap.ts';
import type { EvictionPolicy } from '../../../shared/library/stores/eviction-policy.ts';

interface Ticket {
  key: string;
  uses: number;
  lastUse: number;
  heapIndex: number;
}

/** Least frequently used. A count is forgotten on eviction, and a tie evicts the least recently used. */
export function lfu(): EvictionPolicy<Ticket> {
  const byUses = new Heap<Ticket>((a, b) => (a.uses - b.uses || a.lastUse - b.lastUse) < 0);
  let ticks = 0;
  function touch(ticket: Ticket): Ticket {
    byUses.remove(ticket);
    ticket.uses++;
    ticket.lastUse = ticks++;
    byUses.add(ticket);
    return ticket;
  }
  return {
    add: (key) => touch({ key, uses: 0, lastUse: 0, heapIndex: -1 }),
    touch,
    remove: (ticket) => byUses.remove(ticket),
    victim: () => byUses.first?.key as string,
  };
}
