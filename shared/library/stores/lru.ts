import { Queue, type QueueNode } from '../collections/queue.ts';
import type { EvictionPolicy } from './eviction-policy.ts';

/** Least recently used: drops the key that has gone unread for longest. */
export function lru(): EvictionPolicy<QueueNode<string>> {
  const byLastUse = new Queue<string>();
  return {
    add: (key) => byLastUse.push(key),
    touch: (link) => byLastUse.moveToBack(link),
    remove: (link) => byLastUse.remove(link),
    victim: () => byLastUse.oldest?.value as string,
  };
}
