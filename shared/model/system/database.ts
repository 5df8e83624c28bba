import type { Experiment } from '../../engine/experiment.ts';
import { PeakRate } from '../../engine/peak-rate.ts';
import {
  type Admission,
  boundedQueue,
  heaviestFirst,
  priorityFirst,
  shed,
  withinDeadline,
} from '../../library/resilience/shedding.ts';
import { rate, round, sum } from '../../stats/numbers.ts';
import type { Origin, OriginWatcher } from '../origin.ts';
import { capacityRps, recordedOrigin } from '../recorded-origin.ts';
import { triggerOf } from '../scenario/events.ts';
import type { Scenario } from '../scenario/schema.ts';
import { mostQueuedCalls, requestsOf } from '../scenario/size.ts';
import type { Flow, Value } from './flow.ts';

/** Even a hand-over through a lock takes a moment of real time. */
const TOUCHING_MS = 1;
/** To be this long behind at the end of a run is a collapse, and not a bad moment. */
const COLLAPSE_LASTS_MS = 10_000;

function admissionOf({ queue, reserve, deadline }: Scenario['origin']): Admission | undefined {
  if (deadline) return withinDeadline(deadline);
  if (!reserve) return queue < Infinity ? boundedQueue(queue) : undefined;
  return reserve.cheaper_than
    ? heaviestFirst(queue, reserve.from, reserve.cheaper_than)
    : priorityFirst(queue, reserve.from);
}

/** How many calls can run at once: the replicas' own pools may allow fewer than the origin would. */
function usablePool({ origin, app }: Scenario): number {
  return Math.min(origin.pool, app.replicas * app.pool);
}

/** An answer that takes longer is wasted: either the client or its replica has given up. */
function patienceOf({ settings }: Flow, { app }: Scenario): number {
  return Math.min(settings.timeout ?? Infinity, app.timeout ?? Infinity);
}

/** That of the traffic with the most requests. Even a caller with no timeout does not wait for ever. */
function usualPatienceMs(flows: Flow[], scenario: Scenario): number {
  const requests = ({ settings }: Flow) => requestsOf(settings, scenario.duration);
  const patienceMs = patienceOf(
    flows.reduce((a, b) => (requests(b) > requests(a) ? b : a)),
    scenario,
  );
  return patienceMs < Infinity ? patienceMs : COLLAPSE_LASTS_MS;
}

/** The scenario's origin, with its door and its own account of what it did. */
export class Database {
  readonly origin: Origin;
  /** Separate spells in which it was busy. One that begins as another ends is the same spell. */
  busySpells = 0;
  /** Whether its work ever queued for longer than some caller waits. */
  hasFallenBehind = false;
  readonly #admit: ReturnType<typeof shed> | undefined;
  readonly #watchers = new Map<Flow, OriginWatcher>();
  readonly #pool: number;
  /** How long most requests wait for the origin. */
  readonly #patienceMs: number;
  readonly #leastPatienceMs: number;
  #asked = 0;
  #started = 0;
  #depth = 0;
  #queuedCalls = 0;
  #lastFinishAt = -Infinity;
  /** Connection time so far, and the calls that are adding to it. */
  #busy = { ms: 0, running: 0, at: 0 };
  #usefulMs = 0;
  /** Work that has been asked for and is not done, whether it waits here or for a replica's connection. */
  #owedMs = 0;
  #behindSince: number | undefined;
  readonly #demand = new PeakRate(1000);
  /** Until the first event, or else the end. */
  readonly #calmUntil: number;
  #calmCalls = 0;

  constructor(
    private readonly experiment: Experiment,
    private readonly scenario: Scenario,
    private readonly flows: Flow[],
  ) {
    this.origin = recordedOrigin(experiment, { pool: scenario.origin.pool, mostQueued: mostQueuedCalls(scenario) });
    const admission = admissionOf(scenario.origin);
    this.#admit = admission && shed(admission, this.origin);
    this.#pool = usablePool(scenario);
    this.#calmUntil = triggerOf(scenario)?.at || scenario.duration;
    this.#patienceMs = usualPatienceMs(flows, scenario);
    this.#leastPatienceMs = Math.min(...flows.map((flow) => patienceOf(flow, scenario)), experiment.endsAt);
    for (const flow of flows) this.#watchers.set(flow, this.#watcherOf(flow));
  }

  /** Notes that a replica wants a call, whether or not its guards and its pool let it through. Answers how many were wanted before. */
  ask(): number {
    const now = this.experiment.clock.now();
    this.#demand.record(now);
    if (now < this.#calmUntil) this.#calmCalls++;
    return this.#asked++;
  }

  /** Notes work that waits for a replica's connection, or with a negative cost, that it no longer does. */
  owe(costMs: number): void {
    this.#owedMs += costMs;
    this.hasFallenBehind ||= this.#behindMs > this.#leastPatienceMs;
    if (this.#behindMs > this.#patienceMs) this.#behindSince ??= this.experiment.clock.now();
    else if (this.#behindMs < this.#patienceMs / 2) this.#behindSince = undefined;
  }

  call(flow: Flow, costMs: number, askedAt?: number): Promise<Value> {
    if (!this.#admit) return this.#compute(flow, costMs, askedAt);
    return this.#admit({ costMs, priority: flow.settings.priority }, () => this.#compute(flow, costMs, askedAt));
  }

  /** Tells the run what only its end can show, and returns the origin's metrics. */
  close() {
    const { experiment, scenario, flows } = this;
    const calls = sum(flows.map(({ computations }) => computations));
    const weightOf = (flow: Flow) => (calls > 0 ? flow.computations / calls : 1 / flows.length);
    const meanCostMs = sum(flows.map((flow) => weightOf(flow) * flow.settings.cost.mean));
    experiment.originCapacityRps = capacityRps(this.#pool, meanCostMs);
    experiment.originCostsDiffer = new Set(flows.filter(weightOf).map(({ settings }) => settings.cost.mean)).size > 1;
    const calmMs = Math.min(this.#calmUntil, experiment.stop?.at || Infinity);
    experiment.originDemandRps = { calm: round((1000 * this.#calmCalls) / calmMs), peak: this.#demand.peak };

    // Work that is still under way has taken the origin's time too, and served nobody.
    this.#countBusyTime(0);
    const since = this.#behindSince;
    const hasLasted = since !== undefined && (experiment.stop || scenario.duration - since >= COLLAPSE_LASTS_MS);
    if (hasLasted && this.#behindMs > this.#patienceMs)
      experiment.collapse = { at: since, patienceMs: this.#patienceMs, behindMs: this.#behindMs };
    return {
      goodput: rate(Math.min(this.#usefulMs, this.#busy.ms), this.#busy.ms),
      origin_queued_rate: rate(this.#queuedCalls, this.#started),
    };
  }

  #countBusyTime(moreRunning: number): void {
    const now = this.experiment.clock.now();
    this.#busy.ms += this.#busy.running * (now - this.#busy.at);
    this.#busy.running += moreRunning;
    this.#busy.at = now;
  }

  get #behindMs(): number {
    return (this.origin.slowdown * this.#owedMs) / this.#pool;
  }

  #compute(flow: Flow, costMs: number, askedAt: number | undefined): Promise<Value> {
    this.owe(costMs);
    return this.origin.compute(
      costMs,
      flow.settings.absent ? this.#notFound : this.#found,
      this.#watchers.get(flow),
      askedAt,
    );
  }

  readonly #found = (): Value => this.#started;
  readonly #notFound = (): Value => null;

  #watcherOf(flow: Flow): OriginWatcher {
    const { clock } = this.experiment;
    const timeout = patienceOf(flow, this.scenario);
    return {
      admitted: () => {
        flow.computations++;
        if (this.#depth++ === 0 && clock.now() - this.#lastFinishAt >= TOUCHING_MS) this.busySpells++;
      },
      started: (queuedMs) => {
        this.#countBusyTime(1);
        this.#started++;
        if (queuedMs > 0) this.#queuedCalls++;
      },
      finished: ({ costMs, heldMs, askedAt }) => {
        const now = clock.now();
        if (--this.#depth === 0) this.#lastFinishAt = now;
        this.#countBusyTime(-1);
        if (now - askedAt < timeout) this.#usefulMs += heldMs;
        this.owe(-costMs);
      },
    };
  }
}
