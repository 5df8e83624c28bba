import { setMaxListeners } from 'node:events';
import { availableParallelism } from 'node:os';
import type { ParameterSet, Plan } from '../../../shared/engine/plan.ts';
import type { ClockKind, Report } from '../../../shared/engine/report.ts';
import { type Job, type JobControls, runPlan } from '../../../shared/engine/run.ts';
import { abortable } from '../../../shared/library/resilience/abortable.ts';
import { ScenarioTextError } from '../../../shared/model/scenario/scenario-text.ts';
import { sum } from '../../../shared/stats/numbers.ts';
import type { Client, QuotaLimits } from '../../lab/quotas.ts';
import { caseOf } from './case-of.ts';
import { FairQueue } from './fair-queue.ts';
import { type StartTask, superviseTask } from './supervise.ts';
import { startInProcess } from './task-process.ts';
import type { TaskInput, TaskOutput } from './tasks.ts';
import { ThreadPool } from './thread-pool.ts';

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
  processes: { client: 1, address: 2, server: 3 },
  reading: { client: 1, address: 2, server: 3 },
} satisfies Record<string, QuotaLimits>;

const THREADS: Record<ClockKind, number> = {
  virtual: LANES.quick.server + LANES.long.server + LANES.reading.server,
  live: LANES.live.server,
};

/** A second or two of work for a core. Each step of the workshop is within it. */
const QUICK_REQUESTS = 650_000;
const ONLY_CLIENT: Client = { address: 'here', name: '' };

/** An ordinary scenario is read in a hundredth of this. */
const READING_LIMIT = {
  ms: 5000,
  error: new ScenarioTextError(
    'Reading this scenario took more than 5 s, which is the limit on a server. Shorten it or its sweep, or use the command line.',
  ),
};

export type RunPlan = (plan: Plan, onProgress: (done: number) => void) => Promise<Report[]>;

export interface RunControls extends JobControls {
  client?: Client;
  /** Called with 1 when a job leaves its queue, and with -1 when it has ended. */
  onRunning?(change: number): void;
}

function laneOf({ clock }: Pick<Plan, 'clock'>, setting: ParameterSet): keyof typeof LANES {
  if (clock === 'virtual') return setting.size.requests <= QUICK_REQUESTS ? 'quick' : 'long';
  return setting.startsProcesses ? 'processes' : 'live';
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

/** Runs plans, each job on a thread of its own, or in a process if it starts others. */
export class Runner {
  readonly #pools: Partial<Record<ClockKind, ThreadPool>> = {};
  // Jobs wait here and not in a pool, so that one that is cancelled meanwhile never reaches a thread.
  readonly #lanes = {
    quick: new FairQueue(LANES.quick),
    long: new FairQueue(LANES.long),
    live: new FairQueue(LANES.live),
    processes: new FairQueue(LANES.processes),
    reading: new FairQueue(LANES.reading),
  };

  /** With `lowPriority`, simulations run at a lower priority than the main thread, where the system allows that. */
  constructor(private readonly options: { lowPriority?: boolean } = {}) {}

  /** Plans a scenario's text on a thread, which is stopped if that takes too long. */
  read(input: TaskInput<'readScenario'>, client: Client, signal: AbortSignal): Promise<TaskOutput<'readScenario'>> {
    return this.#lanes.reading.run(client, signal, () =>
      superviseTask(this.#threads('virtual'), { name: 'readScenario', input }, { signal, timeLimit: READING_LIMIT }),
    );
  }

  async run(plan: Plan, { signal, onProgress, client = ONLY_CLIENT, onRunning }: RunControls = {}): Promise<Report[]> {
    const declared = caseOf(plan.caseId, plan.settings[0] as ParameterSet);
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
        const start = job.startsProcesses ? startInProcess : this.#threads(job.clock);
        return superviseTask(start, { name: 'simulate', input: job }, controls).finally(() => onRunning?.(-1));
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
    await Promise.all(Object.values(this.#pools).map((pool) => pool.close()));
    await this.#lanes.processes.idle();
  }

  #threads(clock: ClockKind): StartTask {
    // A live run must keep to the clock.
    const lowPriority = this.options.lowPriority && clock === 'virtual';
    this.#pools[clock] ??= new ThreadPool({ threads: THREADS[clock], lowPriority });
    return this.#pools[clock].start;
  }
}
