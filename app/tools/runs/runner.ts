import { setMaxListeners } from 'node:events';
import { availableParallelism } from 'node:os';
import { MessageChannel } from 'node:worker_threads';
import pLimit from 'p-limit';
import { Piscina } from 'piscina';
import type { Plan, Setting } from '../../../shared/engine/plan.ts';
import type { ClockKind, Report, VariantResult } from '../../../shared/engine/report.ts';
import { type Job, type JobControls, runJob, runPlan } from '../../../shared/engine/run.ts';
import { abortable } from '../../../shared/library/resilience/abortable.ts';
import { sum } from '../../../shared/stats/numbers.ts';
import { builtFile } from '../../../shared/system/package-file.ts';
import { caseOf } from './case-of.ts';
import type { Task } from './worker.ts';

/** A virtual run fills a core. A live one mostly waits, and has threads of its own so that it holds up no other. */
const THREADS: Record<ClockKind, number> = { virtual: Math.min(availableParallelism(), 8), live: 8 };

/** A run's own limits keep what it holds well below this. With no bound, V8 would let gigabytes of garbage lie. */
const HEAP = { maxOldGenerationSizeMb: 700, maxYoungGenerationSizeMb: 64 };

export type RunPlan = (plan: Plan, onProgress: (done: number) => void) => Promise<Report[]>;

/** Runs plans off the main thread, a variant per thread. */
export class Runner {
  readonly #pools: Partial<Record<ClockKind, Piscina<Task, VariantResult>>> = {};
  // Jobs wait here and not in a pool, so that one that is cancelled meanwhile never reaches a thread.
  readonly #lanes = { virtual: pLimit(THREADS.virtual), live: pLimit(THREADS.live), mainThread: pLimit(1) };

  async run(plan: Plan, { signal, onProgress }: JobControls = {}): Promise<Report[]> {
    const declared = caseOf(plan.caseId, plan.settings[0] as Setting);
    // One job's failure stops the others, as the caller's signal does.
    const siblings = new AbortController();
    const stop = () => siblings.abort(signal?.reason);
    setMaxListeners(0, siblings.signal);
    signal?.throwIfAborted();
    signal?.addEventListener('abort', stop);

    const progress: number[] = [];
    const execute = async (job: Job) => {
      const slot = progress.push(0) - 1;
      const controls = {
        signal: siblings.signal,
        onProgress(done: number) {
          progress[slot] = Math.max(done, progress[slot] as number);
          onProgress?.(sum(progress) / progress.length);
        },
      };
      // A thread's exit handlers do not run on Ctrl-C, so a job that starts processes runs here, one at a time.
      const staysHere = job.clock === 'live' && declared.startsProcesses?.(job.params);
      const result = await this.#lanes[staysHere ? 'mainThread' : job.clock](() => {
        siblings.signal.throwIfAborted();
        return staysHere ? runJob(declared, job, controls) : this.#onThread(job, controls);
      });
      controls.onProgress(1);
      return result;
    };
    try {
      return await abortable(siblings.signal, () => runPlan(declared, plan, execute));
    } finally {
      signal?.removeEventListener('abort', stop);
      stop();
    }
  }

  /** Resolves once every thread has ended and every process of a cancelled run is gone. */
  async close(): Promise<void> {
    await Promise.all(Object.values(this.#pools).map((pool) => pool.destroy()));
    await this.#lanes.mainThread(() => {});
  }

  async #onThread(job: Job, { signal, onProgress }: Required<JobControls>): Promise<VariantResult> {
    this.#pools[job.clock] ??= new Piscina({
      filename: builtFile('app/tools/runs/worker-entry.cts'),
      minThreads: 0,
      maxThreads: THREADS[job.clock],
      resourceLimits: HEAP,
      idleTimeout: 30_000,
    });
    const pool = this.#pools[job.clock] as Piscina<Task, VariantResult>;
    const { port1, port2 } = new MessageChannel();
    port1.on('message', onProgress);
    // The job stops itself, so its clean-up runs and its thread can take the next.
    const cancel = () => port1.postMessage('cancel');
    signal.addEventListener('abort', cancel);
    try {
      return await pool.run({ job, port: port2 }, { transferList: [port2] as never });
    } finally {
      signal.removeEventListener('abort', cancel);
      port1.close();
    }
  }
}
