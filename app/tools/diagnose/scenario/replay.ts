import { Heap } from '../../../../shared/library/collections/heap.ts';

/** What an origin, and the application in front of it, can do at once. Infinity is no limit. */
export interface Capacity {
  cores: number;
  pool: number;
  workers: number;
}

/**
 * When each call would end. A call waits for a worker and then for a connection, both in order, and then shares the
 * cores. One that costs nothing is a hit, which needs a worker for no time. This is the scenario's own model, without
 * its caches and its clock, because a fit runs it thousands of times.
 */
export function replay(
  arrivals: Float64Array,
  costsMs: Float64Array,
  { cores, pool, workers }: Capacity,
): Float64Array {
  const ends = new Float64Array(arrivals.length);
  const running = new Heap<{ call: number; doneAt: number; heapIndex: number }>((a, b) => a.doneAt < b.doneAt);
  const withWorker: number[] = [];
  // Each count is of the calls that have come so far. `progressMs` is the work that every running call has had.
  let [arrived, admitted, started, ended, now, progressMs] = [0, 0, 0, 0, arrivals[0] ?? 0, 0];
  while (arrived < arrivals.length || ended < started) {
    const speed = Math.min(1, cores / (started - ended));
    const { first } = running;
    const nextEnd = first ? now + (first.doneAt - progressMs) / speed : Infinity;
    const next = Math.min(nextEnd, arrivals[arrived] ?? Infinity);
    progressMs += (next - now) * speed;
    now = next;
    if (first && next === nextEnd) {
      running.remove(first);
      ends[first.call] = now;
      ended++;
    } else arrived++;

    for (; admitted < arrived && withWorker.length - ended < workers; admitted++) {
      if (costsMs[admitted] === 0) ends[admitted] = now;
      else withWorker.push(admitted);
    }
    for (; started < withWorker.length && started - ended < pool; started++) {
      const call = withWorker[started] as number;
      running.add({ call, doneAt: progressMs + (costsMs[call] as number), heapIndex: -1 });
    }
  }
  return ends;
}
