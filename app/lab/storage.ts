import { MemoryStore } from '../../shared/library/stores/memory-store.ts';
import type { ListableStore } from '../../shared/library/stores/store.ts';
import type { Clock } from '../../shared/library/time/clock.ts';
import type { StoreHealth } from './schemas.ts';
import { LAB_LIMITS } from './settings.ts';

/** Where a server keeps its labs' caches. */
export interface LabStorage {
  /** Changes when any server resets the lab. It is undefined if there is no shared store, or that is down. */
  generation(lab: string): Promise<string | undefined>;
  open(lab: string, generation: string | undefined): ListableStore<string>;
  reset(lab: string): Promise<void>;
  health(): Promise<StoreHealth>;
  close(): void;
}

/** Each lab object has a store of its own, so dropping the lab is all there is to a reset. */
export function memoryStorage(clock: Clock): LabStorage {
  return {
    generation: async () => undefined,
    open: () => new MemoryStore({ maxEntries: LAB_LIMITS.entriesPerLab, clock }),
    async reset() {},
    health: async () => ({ kind: 'memory', state: 'up' }),
    close() {},
  };
}
