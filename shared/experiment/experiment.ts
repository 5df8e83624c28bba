import { type Clock, every } from '../library/time/clock.ts';
import { type Random, seededRandom } from '../library/time/random.ts';
import { Origin, type OriginWatcher } from '../origin/origin.ts';
import { round } from '../stats/numbers.ts';
import type { Inputs, Size } from './case.ts';
import { RUN_LIMITS, tooMuchBacklog } from './limits.ts';
import { Player, type Traffic } from './player.ts';
import { Recorder } from './recorder.ts';
import { Recovery } from './recovery.ts';
import type { BarChart } from './report.ts';
import { type Rate, type Schedule, steady } from './traffic.ts';

export interface ExperimentOptions {
  clock: Clock;
  live: boolean;
  seed: number;
  size: Size;
  inputs: Inputs;
  intervalMs: number;
  /** From 0 to 1. */
  onProgress(done: number): void;
}

/** One variant's run: what a case builds its system on, and plays its traffic through. */
export class Experiment {
  readonly clock: Clock;
  readonly live: boolean;
  readonly inputs: Inputs;
  readonly recorder: Recorder;
  originCapacityRps: number | null = null;
  chart: BarChart | undefined;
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

  /** An origin whose calls count in the report. `cost` is the mean, for drawing its capacity. */
  origin({ pool, cost }: { pool: number; cost?: number }): Origin {
    const { clock, recorder } = this;
    if (cost && pool < Infinity) this.originCapacityRps = round((pool * 1000) / cost);
    const watcher: OriginWatcher = {
      admitted: () => recorder.originAdmitted(clock.now()),
      finished: () => recorder.originFinished(clock.now()),
    };
    return new Origin({ clock, pool, watcher });
  }

  /** Puts an event on the timeline, now or at a time to come. */
  mark(label: string, time?: number): void {
    if (time === undefined) this.recorder.mark(this.clock.now(), label);
    else this.clock.at(time, () => this.mark(label));
  }

  /** Adds `recovery_ms` to the report. */
  measureRecoveryFrom(triggerEndsAt: number): void {
    this.recorder.recovery = new Recovery(triggerEndsAt, this.options.size.duration);
  }

  /** Resolves when every request has ended, or at duration plus timeout, when those still open have failed. */
  play(...streams: Traffic[]): Promise<void> {
    const { clock, recorder } = this;
    const { size, onProgress } = this.options;
    return new Promise((resolve, onFault) => {
      const onIdle = () => players.every((player) => player.isIdle) && resolve();

      const stage = { size, clock, recorder, onIdle, onFault };
      const players = streams.map((traffic) => new Player(traffic, stage));
      onIdle();
      clock.at(size.duration + size.timeout, () => {
        for (const player of players) player.stop();
        resolve();
      });
      const span = size.duration || size.timeout;
      every(clock, Math.max(span / 200, size.timeout / 10_000), () => {
        onProgress(Math.min(1, clock.now() / span));
        // Retries pile up at the origin without any more requests being open.
        if (recorder.depth > RUN_LIMITS.backlog) onFault(tooMuchBacklog(size));
      });
    });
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
    // One that fails must not keep the others from their turn.
    for (const cleanUp of this.#cleanUps.reverse())
      await Promise.resolve()
        .then(cleanUp)
        .catch((error) => errors.push(error));
    if (errors.length > 0) throw errors[0];
  }
}
