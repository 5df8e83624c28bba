import { hash } from '../../../library/collections/hash.ts';
import { below, type Random } from '../../../library/time/random.ts';
import { originalOf } from '../flow.ts';

/** Whether a key is among those that an event hits. */
export type KeyFilter = (key: string) => boolean;

export const ALL_KEYS: KeyFilter = () => true;

/** Its multiples spread evenly around a circle, so any arc holds its fair share of the keys, popular and not. */
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

/** A key's copies lie on consecutive nodes. */
export function nodeOf(key: string, nodes: number): number {
  const [original, copy] = originalOf(key);
  return (hash(original) + copy) % nodes;
}

/**
 * Arranges a cache's keys in a ring, node by node, so that a third of the ring is one node of three. Each event with
 * a `share` takes the next arc, as a rolling restart takes the next server.
 */
export class KeyRing {
  readonly #firstNode: number;
  readonly #turn: number;
  #taken = 0;

  constructor(
    private readonly nodes: number,
    random: Random,
  ) {
    this.#firstNode = below(random, nodes);
    this.#turn = random();
  }

  take(share = 1): KeyFilter {
    if (share === 1) return ALL_KEYS;
    const from = this.#taken;
    this.#taken = (from + share) % 1;
    return (key) => (this.#positionOf(key) - from + 1) % 1 < share;
  }

  #positionOf(key: string): number {
    const node = this.nodes > 1 ? (nodeOf(key, this.nodes) + this.#firstNode) % this.nodes : 0;
    return (node + ((Number(key) * GOLDEN_RATIO + this.#turn) % 1)) / this.nodes;
  }
}
