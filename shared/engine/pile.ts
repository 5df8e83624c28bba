import { getHeapStatistics } from 'node:v8';
import { formatNumber } from '../stats/format.ts';

const ADDS_BETWEEN_LOOKS = 2048;
/** Below this a pile is not what fills the memory. */
const NOTICEABLE = 20_000;

/** Counts something that a run holds in memory, and that a collapse makes grow without end. */
export class Pile {
  #size = 0;
  #adds = 0;

  constructor(
    private readonly what: string,
    private readonly most: number,
    private readonly giveUp: (reason: string) => void,
  ) {}

  add(count = 1): void {
    this.#size += count;
    if (this.#size < NOTICEABLE) return;
    if (this.#size > this.most) this.giveUp(`over ${formatNumber(this.most)} ${this.what} had piled up`);
    // The count stops a run at the same moment on every machine. This is for several piles of unusually heavy things.
    else if (++this.#adds % ADDS_BETWEEN_LOOKS === 0 && isMemoryNearlyFull())
      this.giveUp(`${this.what} had filled its memory`);
  }

  remove(count = 1): void {
    this.#size -= count;
  }
}

function isMemoryNearlyFull(): boolean {
  const { used_heap_size: used, heap_size_limit: limit } = getHeapStatistics();
  return used > 0.75 * limit;
}
