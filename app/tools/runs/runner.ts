import { setMaxListeners } from 'node:events';
import { availableParallelism } from 'node:os';
import { MessageChannel } from 'node:worker_threads';
import { Piscina } from 'piscina';
import type { Plan, Setting } from '../../../shared/engine/plan.ts';
import type { ClockKind, Report, VariantResult } from '../../../shared/engine/report.ts';
import { type Job, type JobControls, runJob, runPlan } from '../../../shared/engine/run.ts';
import { abortable } from '../../../shared/library/resilience/abortable.ts';
import { sum } from '../../../shared/stats/numbers.ts';
import { builtFile } from '../../../shared/system/package-file.ts';
import type { Ceilings, Client } from '../../lab/shares.ts';
import { caseOf } from './case-of.ts';
import { Lane } from './lane.ts';
import type { Task } from './worker.ts';

const CORES = Math.min(availableParallelism(), 8);

/**
 * Jobs at once. A job cannot be paused, so there are more threads than one client may use: the next client then starts
 * at once, and the system shares out the cores. Quick jobs have a lane that no long one can block.
 */
const LANES = {
  quick: { client: CORES, address: CORES + 1, server: CORES + 2 },
  long: { client: CORES, address: CORES + 1, server: CORES + 2 },
  // These mostly wait.
  live: { client: 8, address: 16, server: 20 },
  // A thread's exit handlers do not run on Ctrl-C, so a job that starts processes stays on the main thread.
  processes: { client: 1, address: 2, server: 3 },
} satisfies Record<string, Ceilings>;

const THREADS: Record<ClockKind, number> = { virtual: LANES.quick.server + LANES.long.server, live: LANES.live.server };

/** A second or two of work for a core. Each step of the workshop is within it. */
const QUICK_REQUESTS = 650_000;
const ONLY_CLIENT: Client = { address: 'here', name: '' };

/** A run's own limits keep what it holds well below this. With no bound, V8 would let gigabytes of garbage lie. */
const HEAP = { maxOldGenerationSizeMb: 700, maxYoungGenerationSizeMb: 64 };

export type RunPlan = (plan: Plan, onProgress: (done: number) => void) => Promise<Report[]>;

export interface RunControls extends JobControls {
  client?: Client;
  /** Told 1 when a job leaves its queue, and -1 when it has ended. */
  onRunning?(change: number): void;
}

function laneOf({ caseId, clock }: Pick<Plan, 'caseId' | 'clock'>, setting: Setting): keyof typeof LANES {
  if (clock === 'virtual') return setting.size.requests <= QUICK_REQUESTS ? 'quick' : 'long';
  return caseOf(caseId, setting).startsProcesses?.(setting.params) ? 'processes' : 'live';
}

export function isQuick(plan: Plan): boolean {
  return plan.settings.every((setting) => laneOf(plan, setting) === 'quick');
}

/** The longest that a plan's live runs could take, one batch after another. */
export function liveTimeMs(plan: Plan): number {
  if (plan.clock !== 'live') return 0;
  const inLane = (lane: 'live' | 'processes') => {
    const settings = plan.settings.filter((setting) => laneOf(plan, setting) === lane);
    const jobs = settings.length * plan.variants.length * plan.seeds;
    return (
      Math.ceil(jobs / LANES[lane].client) * Math.max(0, ...settings.map(({ size }) => size.duration + size.timeout))
    );
  };
  return inLane('live') + inLane('processes');
}

/** Runs plans, each job on a thread of its own unless it starts processes. */
export class Runner {
  readonly #pools: Partial<Record<ClockKind, Piscina<Task, VariantResult>>> = {};
  // Jobs wait here and not in a pool, so that one that is cancelled meanwhile never reaches a thread.
  readonly #lanes = {
    quick: new Lane(LANES.quick),
    long: new Lane(LANES.long),
    live: new Lane(LANES.live),
    processes: new Lane(LANES.processes),
  };

  /** `niceIncrement` lowers the priority of the simulating threads, where the system allows that. */
  constructor(private readonly options: { niceIncrement?: number } = {}) {}

  async run(plan: Plan, { signal, onProgress, client = ONLY_CLIENT, onRunning }: RunControls = {}): Promise<Report[]> {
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
      const lane = laneOf(plan, job);
      const result = await this.#lanes[lane].run(client, siblings.signal, () => {
        onRunning?.(1);
        const running = lane === 'processes' ? runJob(declared, job, controls) : this.#onThread(job, controls);
        return running.finally(() => onRunning?.(-1));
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
    await this.#lanes.processes.idle();
  }

  async #onThread(job: Job, { signal, onProgress }: Required<JobControls>): Promise<VariantResult> {
    this.#pools[job.clock] ??= new Piscina({
      filename: builtFile('app/tools/runs/worker-entry.cts'),
      minThreads: 0,
      maxThreads: THREADS[job.clock],
      resourceLimits: HEAP,
      idleTimeout: 30_000,
      ...(job.clock === 'virtual' && this.options),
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
