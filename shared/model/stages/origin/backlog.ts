import { formatDuration } from '../../../stats/duration.ts';
import { leastWorkMs, type Origin, type OriginCall } from '../../origin.ts';
import type { Flow } from '../flow.ts';
import { boundedPatienceMs, COLLAPSE_LASTS_MS, mainFlowOf, Overload } from '../overload.ts';
import type { RunContext } from '../stage.ts';
import { type OriginScenario, parallelismOf, sharesCores, usablePoolOf } from './capacity.ts';

/** An answer that takes longer is wasted: either the client or its replica has given up. */
export function patienceOf({ settings }: Pick<Flow, 'settings'>, { app }: OriginScenario): number {
  return Math.min(settings.timeout ?? Infinity, app.timeout ?? Infinity);
}

/** The figures of one phase that a backlog is measured against. */
function baselineOf(scenario: OriginScenario, { flows, experiment }: RunContext<OriginScenario>) {
  const calling = flows.filter(({ settings }) => settings.cost.mean > 0);
  const main = mainFlowOf(calling.length > 0 ? calling : flows, scenario.duration);
  return {
    usualCostMs: main.settings.cost.mean,
    usualPatienceMs: boundedPatienceMs(patienceOf(main, scenario)),
    leastPatienceMs: Math.min(...calling.map((flow) => patienceOf(flow, scenario)), experiment.endsAt),
    parallelism: parallelismOf(scenario),
    sharesCores: sharesCores(scenario),
    limits: { pool: usablePoolOf(scenario), cores: scenario.origin.cores, timeoutMs: scenario.origin.timeout },
  };
}

/** How far the origin is behind: how long its outstanding work would delay a typical call. */
export class Backlog {
  /** Whether the delay ever exceeded some caller's timeout. */
  hasFallenBehind = false;
  readonly #overload: Overload;
  #baseline: ReturnType<typeof baselineOf>;
  /** Work that has been asked for and is not done, whether it is at the origin or waits for a replica's connection. */
  #owedMs = 0;
  #runningMs = 0;
  #lastAskedAt = 0;

  constructor(
    private readonly origin: Origin,
    private readonly run: RunContext<OriginScenario>,
  ) {
    this.#baseline = baselineOf(run.settings.current, run);
    this.#overload = new Overload(this.#baseline.usualPatienceMs, run.settings.current.duration);
    run.settings.onChange((phase) => {
      this.#baseline = baselineOf(phase, run);
      this.#overload.limit = this.#baseline.usualPatienceMs;
    });
  }

  /** The work that a call of this cost adds to the backlog. */
  leastWorkMs(costMs: number): number {
    return leastWorkMs(costMs, this.#baseline.limits);
  }

  /** Notes more work, or with a negative amount, less. */
  addWork(workMs: number): void {
    const now = this.run.experiment.clock.now();
    if (workMs > 0) this.#lastAskedAt = now;
    this.#owedMs += workMs;
    const behindMs = this.#behindMs;
    this.hasFallenBehind ||= behindMs > this.#baseline.leastPatienceMs;
    this.#overload.update(now, behindMs);
  }

  started({ workMs }: OriginCall): void {
    this.#runningMs += workMs;
  }

  finished({ workMs }: OriginCall): void {
    this.#runningMs -= workMs;
    this.addWork(-workMs);
  }

  /** Whether a usual call that came now would be answered too late. */
  get isBehind(): boolean {
    return this.#behindMs > this.#overload.limit;
  }

  /** How long a queue that is served in order will hold up a new call. It is 0 where calls share the cores instead. */
  get queueMs(): number {
    return this.#baseline.sharesCores ? 0 : this.#behindMs;
  }

  finish(): void {
    const { experiment, settings } = this.run;
    const at = this.#overload.collapsedAt(experiment);
    // Clients that wait for as long as it takes may all have been served once the traffic had ended.
    const hasCaughtUp =
      !this.isBehind && experiment.recorder.lastUnservedAt < settings.current.duration - COLLAPSE_LASTS_MS;
    const [limit, behind] = [this.#overload.limit, this.#overload.lastLevel].map((ms) =>
      formatDuration(Math.round(ms)),
    );
    if (at !== undefined && !hasCaughtUp && !this.#isOnlyDraining)
      experiment.collapsed(
        at,
        `the backlog at the origin passed ${limit} of waiting time, never cleared, and was ${behind} at the end`,
      );
  }

  /** Whether all requests now succeed from the cache, and the origin is only finishing calls whose clients have left. */
  get #isOnlyDraining(): boolean {
    const {
      origin: { cores = Infinity },
      duration,
    } = this.run.settings.current;
    const { recorder, stop } = this.run.experiment;
    const lastTroubleAt = Math.max(this.#lastAskedAt, recorder.lastUnservedAt);
    return cores < Infinity && !stop && lastTroubleAt < duration - this.#overload.limit;
  }

  get #behindMs(): number {
    const { slowdown } = this.origin;
    const { sharesCores, parallelism, usualCostMs, limits } = this.#baseline;
    if (!sharesCores) return (slowdown * this.#owedMs) / parallelism;
    // A call waits for the work that is queued, and is only slowed by the calls that are running, however long those are.
    const queuedMs = (slowdown * (this.#owedMs - this.#runningMs)) / parallelism;
    const runTimeMs = Math.min(this.origin.runTimeMs(usualCostMs), limits.timeoutMs ?? Infinity);
    return queuedMs + Math.max(0, runTimeMs - slowdown * usualCostMs);
  }
}
