import type { BoundedCounter } from '../engine/bounded-counter.ts';
import { TIMED_OUT } from '../engine/player.ts';
import type { WaitGauge } from '../engine/wait-places.ts';
import type { Clock } from '../library/time/clock.ts';
import { ProcessorSharing } from './processor-sharing.ts';
import { type WorkLimits, WorkQueue, type WorkQueueOptions } from './work-queue.ts';

/** Observes the calls at the origin. All counts of computations come from here, never from a defence. */
export interface OriginWatcher {
  admitted(): void;
  /** The computation left the queue and holds a connection. */
  started?(queuedMs: number, computation: OriginCall): void;
  finished(computation: OriginCall): void;
}

export interface OriginCall {
  readonly costMs: number;
  /** The least CPU time that it will use. */
  readonly workMs: number;
  /** When its caller asked, which may be before it was admitted. */
  readonly askedAt: number;
  /** How long it held its connection: more than its cost while the origin is slow, or short of cores. */
  heldMs: number;
  /** The origin ended it at its timeout. */
  hasTimedOut: boolean;
}

export interface OriginLimits extends WorkLimits {
  /** A statement timeout. The time in the queue does not count. */
  timeoutMs?: number;
}

export interface OriginOptions extends WorkQueueOptions, OriginLimits {
  clock: Clock;
  /** Whether more calls can ever run than there are cores. Needed only if a change event may cause that. */
  sharesCores?: boolean;
  watcher?: OriginWatcher;
  waitingForCpu?: WaitGauge;
  /** Counts the running calls. Without a pool, that is where they accumulate, since nothing queues. */
  runningCalls?: BoundedCounter;
}

interface Computation extends OriginCall {
  admittedAt: number;
  query: () => unknown;
  watcher: OriginWatcher | undefined;
  /** Gives the caller its answer or its error. */
  settle(result: unknown): void;
  reject(error: unknown): void;
  result: unknown;
}

/** The least CPU time that a call uses before it ends or times out. The more calls share a core, the less it gets in time. */
export function leastWorkMs(costMs: number, { pool, cores = Infinity, timeoutMs }: OriginLimits): number {
  return timeoutMs ? Math.min(costMs, cores < pool ? (timeoutMs * cores) / pool : timeoutMs) : costMs;
}

/**
 * The scarce thing behind the cache. A computation waits for a connection (first come, first served), runs its
 * query, and holds the connection until it has had its cost in work. Only the origin's own timeout cancels it: a
 * database works on after its client has left.
 */
export class Origin {
  /** How many times its cost a computation takes, if it starts now. */
  slowdown = 1;
  readonly #queue: WorkQueue<Computation>;
  /** Only where more calls can run than there are cores. */
  readonly #cpu: ProcessorSharing | undefined;
  #running = 0;
  #unfinishedMs = 0;
  #stalledUntil = -Infinity;

  constructor(private options: OriginOptions) {
    const { clock, pool, cores = Infinity, sharesCores = cores < pool, waitingForCpu } = options;
    this.#queue = new WorkQueue(options);
    this.#cpu = sharesCores ? new ProcessorSharing(clock, cores, waitingForCpu) : undefined;
  }

  /** Computations waiting for a connection. */
  get queued(): number {
    return this.#queue.size;
  }

  get running(): number {
    return this.#running;
  }

  /** An estimate of how long a new computation would wait before it starts. */
  get backlogMs(): number {
    const { clock, pool, cores = Infinity } = this.options;
    // With shared cores, work that is running slows a newcomer down instead. `runTimeMs` tells by how much.
    if (cores < pool && this.#isFree(clock.now())) return 0;
    return (this.slowdown * this.#unfinishedMs) / Math.min(pool, cores);
  }

  /** An estimate of how long a new computation would run, given the others that are running now. */
  runTimeMs(costMs: number): number {
    const { pool, cores = Infinity } = this.options;
    return cores < Infinity ? costMs * this.slowdown * Math.max(1, Math.min(this.#running + 1, pool) / cores) : costMs;
  }

  compute<T>(
    costMs: number,
    query: () => T,
    watcher?: OriginWatcher,
    known?: Partial<Pick<OriginCall, 'askedAt' | 'workMs'>> & { onUnanswerable?(): void },
  ): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      const admittedAt = this.options.clock.now();
      this.options.watcher?.admitted();
      watcher?.admitted();
      const computation: Computation = {
        admittedAt,
        askedAt: known?.askedAt ?? admittedAt,
        costMs,
        workMs: known?.workMs ?? leastWorkMs(costMs, this.options),
        heldMs: 0,
        hasTimedOut: false,
        query,
        watcher,
        settle: resolve,
        reject,
        result: undefined,
      };
      this.#unfinishedMs += computation.workMs;
      if (this.#isFree(admittedAt)) this.#start(computation, admittedAt);
      else if (!this.#queue.push(computation, admittedAt)) known?.onUnanswerable?.();
    });
  }

  /** Computations that are running go on, each under the timeout that it started with. */
  change(limits: OriginLimits): void {
    this.options = { ...this.options, ...limits };
    this.#queue.change(limits);
    this.#cpu?.setCores(limits.cores ?? Infinity);
    this.#serveQueue(this.options.clock.now());
  }

  /** Starts nothing until `time`. Computations still queue up. */
  stallUntil(time: number): void {
    this.#stalledUntil = Math.max(time, this.#stalledUntil);
    this.options.clock.at(time, () => this.#serveQueue(time));
  }

  #isFree(now: number): boolean {
    return this.#running < this.options.pool && this.#queue.size === 0 && now >= this.#stalledUntil;
  }

  /** `freeAt` is when the connection was due to be free, so a late timer does not cost a live origin capacity. */
  #serveQueue(freeAt: number): void {
    if (freeAt < this.#stalledUntil) return;
    while (this.#running < this.options.pool) {
      const computation = this.#queue.shift();
      if (!computation) return;
      this.#start(computation, Math.max(freeAt, computation.admittedAt));
    }
  }

  #start(computation: Computation, startAt: number): void {
    this.#running++;
    computation.watcher?.started?.(startAt - computation.askedAt, computation);
    try {
      computation.result = computation.query();
    } catch (error) {
      computation.settle = computation.reject;
      computation.result = error;
    }
    if (this.#cpu) this.#runOnSharedCores(computation, this.#cpu);
    else this.#runAtFullSpeed(computation, startAt);
  }

  #runAtFullSpeed(computation: Computation, startAt: number): void {
    const { clock, timeoutMs = Infinity } = this.options;
    computation.heldMs = Math.min(computation.costMs * this.slowdown, timeoutMs);
    computation.hasTimedOut = computation.heldMs === timeoutMs;
    const endAt = startAt + computation.heldMs;
    clock.at(endAt, () => this.#end(computation, endAt));
  }

  #runOnSharedCores(computation: Computation, cpu: ProcessorSharing): void {
    const { clock, timeoutMs, runningCalls } = this.options;
    const startedAt = clock.now();
    const end = (hasTimedOut: boolean) => {
      timeout?.cancel();
      job.cancel();
      runningCalls?.remove();
      computation.heldMs = clock.now() - startedAt;
      computation.hasTimedOut = hasTimedOut;
      this.#end(computation, clock.now());
    };
    runningCalls?.add();
    const timeout = timeoutMs ? clock.at(startedAt + timeoutMs, () => end(true)) : undefined;
    const job = cpu.run(computation.costMs * this.slowdown, () => end(false));
  }

  #end(computation: Computation, endAt: number): void {
    this.#running--;
    this.#unfinishedMs -= computation.workMs;
    this.options.watcher?.finished(computation);
    computation.watcher?.finished(computation);
    if (computation.hasTimedOut) computation.reject(TIMED_OUT);
    else computation.settle(computation.result);
    this.#serveQueue(endAt);
  }
}
