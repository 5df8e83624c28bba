import { parentPort, workerData } from 'node:worker_threads';
import { times } from '../../shared/stats/numbers.ts';
import { type CallerMessage, type CallerSetUp, PrimitiveCaller } from './caller.ts';
import type { ThreadPrimitive } from './primitive.ts';
import { atomicCompute } from './runtimes/atomic-compute.ts';
import { condvar } from './runtimes/condvar.ts';
import { threadingEvent } from './runtimes/event.ts';
import { lazy } from './runtimes/lazy.ts';
import { promiseMap } from './runtimes/promise-map.ts';
import { waitGroup } from './runtimes/wait-group.ts';
import { cellsFor, markFinished } from './shared-memory.ts';
import { passBarrier } from './sync.ts';

const primitives = { event: threadingEvent, 'atomic-compute': atomicCompute, lazy, 'wait-group': waitGroup, condvar };

export interface ThreadSetUp extends CallerSetUp {
  primitive: keyof typeof primitives | 'promise-map';
  memory: Int32Array;
}

const setUp = workerData as ThreadSetUp;
const { who, callers, form, memory } = setUp;
const tell = (message: CallerMessage) => parentPort?.postMessage(message);
const caller = new PrimitiveCaller(setUp, tell);

/** All the callers live on this one thread, and start in one turn of its event loop. */
async function callOnEventLoop(): Promise<void> {
  const get = promiseMap(() => caller.computeInSlices())[form];
  caller.released();
  await Promise.all(times(callers, async () => caller.answered(await get('report'))));
}

/** This thread is one caller, or, if it is the last, the neighbour. */
function callAsThread({ build, mistakeSkipsBarrier }: ThreadPrimitive): void {
  const cell = cellsFor(memory, who);
  const [arrived, cache, begun, finished] = [cell(), cell(), cell(), cell()];
  const compute = () => {
    begun.add(1);
    begun.wakeAll();
    const value = caller.compute();
    finished.add(1);
    return value;
  };
  const waitedForGil = () => tell({ type: 'waited for the GIL' });
  const forms = build({ thread: who, threads: callers, cell, cache, compute, waitedForGil });

  // With a barrier, everyone has missed by the time that it opens. Without one, a late thread can find the value there.
  const missed = !cache.get();
  const usesBarrier = !(form === 'mistake' && mistakeSkipsBarrier);
  if (usesBarrier) passBarrier(arrived, callers + 1);
  if (who < callers) {
    caller.released();
    caller.answered(forms[form](), missed);
  } else if (forms.neighbour) {
    begun.sleepIf(0);
    forms.neighbour();
    if (finished.get()) tell({ type: 'blocked' });
    while (!finished.get()) forms.neighbour();
  }
}

if (setUp.primitive === 'promise-map') await callOnEventLoop();
else callAsThread(primitives[setUp.primitive]);
markFinished(memory, who);
