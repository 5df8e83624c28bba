import { getHeapStatistics } from 'node:v8';
import { formatNumber } from '../stats/format.ts';

const ADDS_BETWEEN_HEAP_CHECKS = 2048;
/** With fewer items than this, they are not what fills the memory. */
const NOTICEABLE = 20_000;

/** Counts items that a run holds in memory, such as queued calls, and ends the run if a collapse makes them too many. */
export class BoundedCounter {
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
    // The count stops a run at the same moment on every machine. The heap check is a backstop for unusually large items.
    else if (++this.#adds % ADDS_BETWEEN_HEAP_CHECKS === 0 && isMemoryNearlyFull())
      this.giveUp(`the waiting ${this.what} had filled the simulator's memory`);
  }

  remove(count = 1): void {
    this.#size -= count;
  }
}

function isMemoryNearlyFull(): boolean {
  const { used_heap_size: used, heap_size_limit: limit } = getHeapStatistics();
  return used > 0.75 * limit;
}
