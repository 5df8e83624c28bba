import { CountsBySecond } from './counts-by-second.ts';

const HEALTHY_SHARE = 0.95;
const HEALTHY_FOR_MS = 10_000;

/** Finds when a system became healthy for good, judging each second by the requests that arrived in it. */
export class Recovery {
  readonly #seconds = new CountsBySecond();

  constructor(
    private readonly since: 'event' | 'change',
    private readonly from: number,
    private readonly duration: number,
  ) {}

  record(arrivedAt: number, succeeded: boolean): void {
    if (arrivedAt >= this.from) this.#seconds.record(arrivedAt - this.from, succeeded);
  }

  /** How long the run goes on after the moment that it counts from. */
  get watchedMs(): number {
    return Math.max(0, this.duration - this.from);
  }

  get caveat(): string | undefined {
    const isTooShort = this.watchedMs < HEALTHY_FOR_MS;
    return isTooShort
      ? `The run ends less than 10 s after the ${this.since}, which is too soon to show a lasting recovery. Use a longer duration.`
      : undefined;
  }

  get at(): number | undefined {
    return this.ms === null ? undefined : this.from + this.ms;
  }

  /** How long it took, or null if the run ends before health has lasted. */
  get ms(): number | null {
    const { all, good } = this.#seconds;
    const unhealthySeconds = all.findLastIndex((count, second) => (good[second] as number) < HEALTHY_SHARE * count) + 1;
    // A system that gets no more requests has not shown that it can serve them.
    if (all.length === unhealthySeconds) return null;
    const ms = unhealthySeconds * 1000;
    return ms === 0 || this.watchedMs - ms >= HEALTHY_FOR_MS ? ms : null;
  }
}
