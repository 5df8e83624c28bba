import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Experiment } from '../../shared/engine/experiment.ts';
import { every } from '../../shared/library/time/clock.ts';
import { times } from '../../shared/stats/numbers.ts';
import { startChild } from '../../shared/system/child.ts';
import { temporaryDirectory } from '../../shared/system/clean-up.ts';
import { builtFile } from '../../shared/system/package-file.ts';
import type { CallerMessage, CallerSetUp } from './caller.ts';
import type { ThreadSetUp } from './caller-thread.ts';
import { createSharedMemory, deadlockDetector } from './shared-memory.ts';

type SetUp = Omit<CallerSetUp, 'who'>;

/** The threads or processes that carry a run's callers. */
export interface CallerGroup {
  /** Whether all the callers share one thread, and report as one. */
  onOneThread?: boolean;
  /** Resolves when they have all finished, or cannot. */
  run(experiment: Experiment, setUp: SetUp, hear: (message: CallerMessage) => void): Promise<'finished' | 'deadlock'>;
}

export function threads(primitive: ThreadSetUp['primitive']): CallerGroup {
  const onOneThread = primitive === 'promise-map';
  return {
    onOneThread,
    run(experiment, setUp, hear) {
      // One more than there are callers: the neighbour.
      const count = onOneThread ? 1 : setUp.callers + 1;
      const memory = createSharedMemory(count);
      const workers = times(count, (who) => {
        const workerData: ThreadSetUp = { ...setUp, who, primitive, memory };
        return new Worker(builtFile('cases/primitives/caller-thread.ts'), { workerData }).on('message', hear);
      });
      experiment.own({ close: () => Promise.all(workers.map((worker) => worker.terminate())) });

      const isDeadlocked = deadlockDetector(memory);
      return new Promise((resolve, reject) => {
        every(experiment.clock, 50, () => isDeadlocked() && resolve('deadlock'));
        Promise.all(workers.map((worker) => once(worker, 'exit'))).then(() => resolve('finished'), reject);
      });
    },
  };
}

export const processes: CallerGroup = {
  async run(experiment, setUp, hear) {
    const directory = experiment.own(temporaryDirectory()).path;
    const children = times(setUp.callers, (who) =>
      experiment.own(startChild('cases/primitives/caller-process.ts', { ...setUp, who, directory }, hear)),
    );
    await Promise.all(children.map(({ ready }) => ready));
    for (const { release } of children) release();
    await Promise.all(children.map(({ child }) => once(child, 'disconnect')));
    return 'finished';
  },
};
