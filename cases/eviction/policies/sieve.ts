import { Queue, type QueueNode } from '../../../shared/library/collections/queue.ts';
import type { EvictionPolicy } from '../../../shared/library/stores/eviction-policy.ts';

type Ticket = QueueNode<{ key: string; visited: boolean }>;

/**
 * SIEVE (Zhang and others, NSDI 2024). A read only sets a mark. A hand sweeps from old keys to new, clearing marks,
 * and drops the first key without one. Survivors stay where they are, so new keys that are read once go quickly.
 */
export function sieve(): EvictionPolicy<Ticket> {
  const byAge = new Queue<Ticket['value']>();
  let hand: Ticket | undefined;
  return {
    add: (key) => byAge.push({ key, visited: false }),
    touch(ticket) {
      ticket.value.visited = true;
    },
    remove(ticket) {
      if (hand === ticket) hand = ticket.newer;
      byAge.remove(ticket);
    },
    victim() {
      for (;;) {
        hand ??= byAge.oldest as Ticket;
        if (!hand.value.visited) return hand.value.key;
        hand.value.visited = false;
        hand = hand.newer;
      }
    },
  };
}
