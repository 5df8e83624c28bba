import {
  type Admission,
  boundedQueue,
  heaviestFirst,
  priorityFirst,
  shed,
  withinDeadline,
} from '../../../library/resilience/shedding.ts';
import { formatDuration } from '../../../stats/duration.ts';
import { formatNumber, plural } from '../../../stats/format.ts';
import { rate, sum } from '../../../stats/numbers.ts';
import type { Origin, OriginWatcher } from '../../origin.ts';
import { capacityRps, recordedOrigin } from '../../recorded-origin.ts';
import { type Flow, type SimulatedValue, totalOf, unservedIn } from '../flow.ts';
import type { Handler, Host, Request } from '../request.ts';
import { varies } from '../settings.ts';
import type { Part, RunContext } from '../stage.ts';
import { Backlog, patienceOf } from './backlog.ts';
import { isLastCapacity, type OriginScenario, parallelismOf } from './capacity.ts';
import { Timeouts } from './timeouts.ts';

/** Statement timeouts are named as the cause only if they are at least this share of the requests that did not succeed. */
const NOTABLE_SHARE = 0.1;

function admissionOf({ queue, reserve, deadline }: OriginScenario['origin'], origin: Origin): Admission | undefined {
  if (deadline) {
    const isInTime = withinDeadline(deadline);
    return (pressure, { costMs }) => isInTime(pressure, { costMs: origin.runTimeMs(costMs) });
  }
  if (!reserve) return queue < Infinity ? boundedQueue(queue) : undefined;
  return reserve.cheaper_than
    ? heaviestFirst(queue, reserve.from, reserve.cheaper_than)
    : priorityFirst(queue, reserve.from);
}

/** The scenario's origin, with its admission control and its statistics. */
export class Database implements Part<OriginScenario> {
  readonly origin: Origin;
  readonly backlog: Backlog;
  readonly timeouts: Timeouts;
  #admit: ReturnType<typeof shed> | undefined;
  readonly #watchers = new Map<Flow, OriginWatcher>();
  #started = 0;
  #queuedCalls = 0;
  #mostRunning = 0;
  /** Whether a call came too late only because it had to share a core. */
  #wasSlowedPastPatience = false;
  /** Connection time so far, and the calls that are adding to it. */
  #busy = { ms: 0, running: 0, at: 0 };
  #usefulMs = 0;

  constructor(
    private readonly firstPhase: OriginScenario,
    private readonly run: RunContext<OriginScenario>,
  ) {
    const { experiment, settings, footprint } = run;
    const limitsOf = (phase: OriginScenario) => ({
      pool: phase.origin.pool,
      cores: phase.origin.cores,
      timeoutMs: phase.origin.timeout,
      endsAt: isLastCapacity(phase) ? experiment.endsAt : Infinity,
    });
    this.origin = recordedOrigin(experiment, {
      ...limitsOf(firstPhase),
      sharesCores: firstPhase.phases.some(({ origin: { cores = Infinity, pool } }) => cores < pool),
      mostQueued: footprint.mostQueuedCalls,
    });
    this.backlog = new Backlog(this.origin, run);
    this.timeouts = new Timeouts(run);
    this.#enter(firstPhase);
    settings.onChange((phase) => {
      this.#enter(phase);
      this.origin.change(limitsOf(phase));
    });
  }

  get mayRefuse(): boolean {
    return this.#admit !== undefined;
  }

  /** Work that is still running at the end counts as busy time, but not as useful time. */
  get goodput(): number | null {
    return rate(Math.min(this.#usefulMs, this.#busy.ms), this.#busy.ms);
  }

  get queuedRate(): number | null {
    return rate(this.#queuedCalls, this.#started);
  }

  connect({ process }: Host): Handler {
    return process ? (request) => process.receive(this.#call(request)) : (request) => this.#call(request);
  }

  bottleneck({ origin }: OriginScenario): string | undefined {
    const { pool, cores = Infinity, timeout = Infinity } = origin;
    const { count, fromContention } = this.timeouts;
    const isShared = this.#mostRunning > cores;
    const hasRunOut = this.backlog.hasFallenBehind || this.#wasSlowedPastPatience || fromContention > 0;
    const timedOut =
      count > 0 &&
      timeout < Infinity &&
      `${plural(count, 'call')} hit the origin's statement timeout of ${formatDuration(timeout)}`;
    const isCpuBound = cores <= pool && cores < Infinity;
    if (!hasRunOut || (isCpuBound && this.#mostRunning < cores)) {
      const unserved = totalOf(this.run.flows, unservedIn);
      return (count >= unserved * NOTABLE_SHARE && timedOut) || undefined;
    }
    const scarce = isCpuBound ? plural(cores, 'core') : plural(pool, 'connection');
    const running = isShared ? ` (up to ${formatNumber(this.#mostRunning)} calls ran at once)` : '';
    return `the origin's ${scarce} could not keep up${running}${timedOut ? `, and ${timedOut}` : ''}`;
  }

  finish(): void {
    const { experiment, flows } = this.run;
    const costMsOf = ({ name }: Flow, { traffic } = this.firstPhase) => traffic[name]?.cost.mean ?? 0;
    const calling = flows.filter((flow) => costMsOf(flow) > 0);
    const calls = totalOf(flows, ({ computations }) => computations);
    const weightOf = (flow: Flow) => (calls > 0 ? flow.computations / calls : 1 / calling.length);
    const capacityIn = (phase: OriginScenario) =>
      capacityRps(parallelismOf(phase), sum(calling.map((flow) => weightOf(flow) * costMsOf(flow, phase))));
    experiment.originCapacityRps = capacityIn(this.firstPhase);
    experiment.originCapacityVaries =
      new Set(calling.filter(weightOf).map((flow) => costMsOf(flow))).size > 1 ||
      varies(this.firstPhase.phases, capacityIn);
    this.#countBusyTime(0);
    this.timeouts.finish();
    this.backlog.finish();
  }

  #enter(phase: OriginScenario): void {
    const admission = admissionOf(phase.origin, this.origin);
    this.#admit = admission && shed(admission, this.origin);
    for (const flow of this.run.flows) this.#watchers.set(flow, this.#watcherOf(flow));
  }

  #call(request: Request): Promise<SimulatedValue> {
    const { flow, call } = request;
    const costMs = call?.costMs ?? flow.nextCostMs();
    if (!this.#admit) return this.#compute(request, costMs);
    return this.#admit({ costMs, priority: flow.settings.priority }, () => this.#compute(request, costMs));
  }

  #compute({ flow, call, workerWaitMs, onUnanswerable }: Request, costMs: number): Promise<SimulatedValue> {
    const query = flow.settings.absent ? this.#notFound : this.#found;
    const watcher = workerWaitMs ? this.#watcherOf(flow, workerWaitMs) : this.#watchers.get(flow);
    const workMs = this.backlog.leastWorkMs(costMs);
    const answer = this.origin.compute(costMs, query, watcher, { askedAt: call?.askedAt, workMs, onUnanswerable });
    this.backlog.addWork(workMs);
    return answer;
  }

  readonly #found = (): SimulatedValue => this.#started;
  readonly #notFound = (): SimulatedValue => null;

  #countBusyTime(moreRunning: number): void {
    const now = this.run.experiment.clock.now();
    this.#busy.ms += this.#busy.running * (now - this.#busy.at);
    this.#busy.running += moreRunning;
    this.#busy.at = now;
  }

  #watcherOf(flow: Flow, workerWaitMs = 0): OriginWatcher {
    const { observer, experiment, settings } = this.run;
    const { cores = Infinity } = settings.current.origin;
    const patienceMs = patienceOf(flow, settings.current);
    const timeLeftMs = Math.min(patienceMs, (flow.settings.timeout ?? Infinity) - workerWaitMs);
    return {
      admitted() {
        flow.computations++;
        observer.callAdmitted?.();
      },
      started: (queuedMs, work) => {
        this.#countBusyTime(1);
        this.#started++;
        this.#mostRunning = Math.max(this.#mostRunning, this.origin.running);
        if (queuedMs > 0) this.#queuedCalls++;
        this.backlog.started(work);
      },
      finished: (work) => {
        observer.callEnded?.(work);
        this.#countBusyTime(-1);
        const isInTime = experiment.clock.now() - work.askedAt < timeLeftMs;
        if (isInTime && !work.hasTimedOut) this.#usefulMs += work.heldMs;
        if (this.#mostRunning > cores && work.heldMs >= patienceMs && work.costMs * this.origin.slowdown < patienceMs)
          this.#wasSlowedPastPatience = true;
        if (work.hasTimedOut || settings.current.origin.timeout) this.timeouts.record(work, this.origin.slowdown);
        this.backlog.finished(work);
      },
    };
  }
}
