import type { QueueNode } from '../../../shared/library/collections/queue.ts';
import type { EvictionPolicy } from '../../../shared/library/stores/eviction-policy.ts';
import { lru } from '../../../shared/library/stores/lru.ts';

/** First in, first out: LRU that takes no notice of reads. */
export function fifo(): EvictionPolicy<QueueNode<string>> {
  return { ...lru(), touch() {} };
}
