import { type Clock, every } from '../library/time/clock.ts';
import { type Random, seededRandom } from '../library/time/random.ts';
import { BoundedCounter } from './bounded-counter.ts';
import { RUN_LIMITS } from './limits.ts';
import { Player, type Traffic } from './player.ts';
import { Recorder } from './recorder.ts';
import { Recovery } from './recovery.ts';
import type { BarChart, VariantResult } from './report.ts';
import type { RunInputs, RunSize } from './run-inputs.ts';
import { type Rate, type Schedule, steady } from './schedule.ts';
import type { WaitGauge, WaitPlace } from './wait-places.ts';

export interface ExperimentOptions {
  clock: Clock;
  live: boolean;
  seed: number;
  size: RunSize;
  inputs: RunInputs;
  intervalMs: number;
  /** `done` goes from 0 to 1. */
  onProgress(done: number): void;
}

/** One variant's run: what a case builds its system on, and plays its traffic through. */
export class Experiment {
  readonly clock: Clock;
  readonly live: boolean;
  readonly inputs: RunInputs;
  readonly recorder: Recorder;
  originCapacityRps: number | null = null;
  originCapacityVaries = false;
  originDemandRps: VariantResult['origin_demand_rps'];
  /** Why requests did not succeed, and which kinds of traffic got almost no successes. */
  shortfall: Pick<VariantResult, 'trouble' | 'bottleneck' | 'starved'> = {};
  chart: BarChart | undefined;
  /** When the overload began, if it lasted until the end. `how` is a clause that describes it. */
  collapse: { at: number; how: string } | undefined;
  /** Set if the run was ended early. */
  stop: { at: number; reason: string } | undefined;
  /** The metric that can no longer meet its target, in a run that checks for that. */
  certainMiss: string | undefined;
  readonly #marksToCome: [label: string, time: number][] = [];
  /** Requests that were still waiting when the run ended. */
  cutOff = 0;
  mostOpenRequests = RUN_LIMITS.inMemory;
  /** Counts the requests that are still in memory. It is set once the traffic plays. */
  unfinished: BoundedCounter | undefined;
  #players: Player[] = [];
  #endPlay = () => {};
  readonly #cleanUps: (() => unknown)[] = [];
  #over = false;

  constructor(private readonly options: ExperimentOptions) {
    this.clock = options.clock;
    this.live = options.live;
    this.inputs = options.inputs;
    this.recorder = new Recorder(options.intervalMs);
  }

  /** Every variant gets the same stream for the same purpose. Give traffic and defences different purposes. */
  random(purpose: string): Random {
    return seededRandom(this.options.seed, purpose);
  }

  schedule(rate: Rate, of = 'requests'): Schedule {
    return steady(rate, this.random(`arrivals of ${of}`));
  }

  /** When the run ends at the latest. */
  get endsAt(): number {
    return this.options.size.duration + this.options.size.timeout;
  }

  /** A counter of things in memory, which ends the run early when it passes `most`. */
  boundedCounter(what: string, most = RUN_LIMITS.inMemory): BoundedCounter {
    return new BoundedCounter(what, most, (reason) => this.giveUp(reason));
  }

  /** Feeds the timeline's count of the requests that wait in one place. */
  gauge(place: WaitPlace): WaitGauge {
    return (change) => this.recorder.changeWaiting(place, this.clock.now(), change);
  }

  /** Of several stages that collapsed, the first to do so is the cause. */
  collapsed(at: number, how: string): void {
    if (at < (this.collapse?.at ?? Infinity)) this.collapse = { at, how };
  }

  /** Ends a hopeless run early. Requests that are still to come are counted, and not played. */
  giveUp(reason: string): void {
    if (this.stop) return;
    this.stop = { at: this.clock.now(), reason };
    this.mark('stopped');
    this.#endPlay();
  }

  /** Puts an event on the timeline: now, or before the traffic is played, at a time to come. */
  mark(label: string, time?: number): void {
    if (time === undefined) this.recorder.mark(this.clock.now(), label);
    // No timer yet, since the first one starts a live clock.
    else this.#marksToCome.push([label, time]);
  }

  /** Adds `recovery_ms` to the report, and with a change, `recovery_after_change_ms`. */
  measureRecoveryFrom(triggerEndsAt: number, changeAt?: number): void {
    const { duration } = this.options.size;
    this.recorder.recovery = new Recovery('event', triggerEndsAt, duration);
    if (changeAt !== undefined) this.recorder.recoveryAfterChange = new Recovery('change', changeAt, duration);
  }

  /** Resolves when every request has ended, or at duration plus timeout. Requests that are open by then count as failed. */
  async play<Request = number>(...streams: Traffic<Request>[]): Promise<void> {
    const { clock, recorder } = this;
    const { size, onProgress } = this.options;
    for (const [label, time] of this.#marksToCome) clock.at(time, () => this.mark(label));
    const unfinished = this.boundedCounter('requests', this.mostOpenRequests);
    this.unfinished = unfinished;
    await new Promise<void>((resolve, onFault) => {
      const onIdle = () => this.#players.every((player) => player.isIdle) && resolve();
      const stage = {
        timeout: size.timeout,
        clock,
        recorder,
        unfinished,
        onIdle,
        onFault,
      };
      this.#players = streams.map((traffic) => new Player(traffic, stage));
      this.#endPlay = () => {
        for (const player of this.#players) this.cutOff += player.stop();
        resolve();
      };
      onIdle();
      clock.at(this.endsAt, this.#endPlay);
      const span = size.duration || size.timeout;
      every(clock, Math.max(span / 200, size.timeout / 10_000), () => onProgress(Math.min(1, clock.now() / span)));
    });
    if (!this.certainMiss) this.#countUnplayed();
  }

  /** Counts the requests that a stopped run never sent, in the order of arrival that the recorder needs. */
  #countUnplayed(): void {
    const earlier = (a: Player, b: Player) => (b.nextArrival < a.nextArrival ? b : a);
    while (this.#players.some((player) => player.nextArrival < Infinity)) this.#players.reduce(earlier).skip();
  }

  /** Closes the resource when the run ends, however it ends, or at once if it already has. */
  own<T extends { close(): unknown }>(resource: T): T {
    if (!this.#over) this.#cleanUps.push(() => resource.close());
    else {
      resource.close();
      throw new Error('The run is over');
    }
    return resource;
  }

  async close(): Promise<void> {
    this.#over = true;
    const errors: unknown[] = [];
    // A clean-up that fails must not prevent the others.
    for (const cleanUp of this.#cleanUps.reverse())
      await Promise.resolve()
        .then(cleanUp)
        .catch((error) => errors.push(error));
    if (errors.length > 0) throw errors[0];
  }
}
