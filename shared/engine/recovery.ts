const HEALTHY_SHARE = 0.95;
const HEALTHY_FOR_MS = 10_000;

/** Finds when a system became healthy for good, judging each second by the requests that arrived in it. */
export class Recovery {
  readonly #seconds: { ended: number; succeeded: number }[] = [];

  constructor(
    private readonly since: 'trigger' | 'change',
    private readonly from: number,
    private readonly duration: number,
  ) {}

  record(arrivedAt: number, succeeded: boolean): void {
    if (arrivedAt < this.from) return;
    const index = Math.floor((arrivedAt - this.from) / 1000);
    this.#seconds[index] ??= { ended: 0, succeeded: 0 };
    this.#seconds[index].ended++;
    if (succeeded) this.#seconds[index].succeeded++;
  }

  /** How long the run goes on after the moment that it counts from. */
  get watchedMs(): number {
    return Math.max(0, this.duration - this.from);
  }

  get caveat(): string | undefined {
    const isTooShort = this.watchedMs < HEALTHY_FOR_MS;
    return isTooShort
      ? `The run ends less than 10 s after the ${this.since}, too soon to show a lasting recovery.`
      : undefined;
  }

  get at(): number | undefined {
    return this.ms === null ? undefined : this.from + this.ms;
  }

  /** How long it took, or null if the run ends before health has lasted. */
  get ms(): number | null {
    const lastSick = this.#seconds.findLastIndex((second) => second && second.succeeded < HEALTHY_SHARE * second.ended);
    const ms = (lastSick + 1) * 1000;
    const wasNeverSick = ms === 0 && this.#seconds.length > 0;
    return wasNeverSick || this.watchedMs - ms >= HEALTHY_FOR_MS ? ms : null;
  }
}
