import type { BarChart } from '../../shared/engine/report.ts';
import { MemoryStore } from '../../shared/library/stores/memory-store.ts';
import { round, share, times } from '../../shared/stats/numbers.ts';

const PARTS = 10;

export function exactLruHitRate(trace: Int32Array, capacity: number): number {
  if (capacity === 0) return 0;
  const store = new MemoryStore<null>({ maxEntries: capacity });
  const entry = { value: null, storedAt: 0, staleAt: Infinity, expiresAt: Infinity };
  let hits = 0;
  for (const id of trace) {
    if (store.get(String(id))) hits++;
    else store.set(String(id), entry);
  }
  return share(hits, trace.length);
}

/** Exact LRU would draw a step: none of the keys that were last used early, and all of those last used late. */
export function survivalByLastUse(trace: Int32Array, survivors: Set<number>): BarChart {
  const partOfLastUse = new Map<number, number>();
  for (const [index, id] of trace.entries()) partOfLastUse.set(id, Math.floor((index * PARTS) / trace.length));
  const bars = times(PARTS, (part) => {
    const ids = [...partOfLastUse.keys()].filter((id) => partOfLastUse.get(id) === part);
    const kept = share(ids.filter((id) => survivors.has(id)).length, ids.length);
    return {
      label: part === 0 ? 'first tenth' : part === PARTS - 1 ? 'last tenth' : `tenth ${part + 1}`,
      value: round(100 * kept),
    };
  });
  return { title: 'Percent of keys that survived, by when in the run they were last used', bars };
}
