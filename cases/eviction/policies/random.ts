import type { EvictionPolicy } from '../../../shared/library/stores/eviction-policy.ts';
import { below, type Random } from '../../../shared/library/time/random.ts';

interface Ticket {
  key: string;
  index: number;
}

/** Drops any key. No pattern of requests is its best case, and none its worst. */
export function randomEviction(random: Random): EvictionPolicy<Ticket> {
  const tickets: Ticket[] = [];
  return {
    add(key) {
      const ticket = { key, index: tickets.length };
      tickets.push(ticket);
      return ticket;
    },
    touch() {},
    remove(ticket) {
      const last = tickets.pop() as Ticket;
      if (last === ticket) return;
      last.index = ticket.index;
      tickets[last.index] = last;
    },
    victim: () => tickets[below(random, tickets.length)]?.key as string,
  };
}
