/** The most events within any one window. It slides, so a burst that straddles two seconds is not halved. */
export class PeakRate {
  #times: number[] = [];
  #oldest = 0;
  peak = 0;

  constructor(private readonly windowMs: number) {}

  record(time: number): void {
    this.#times.push(time);
    // The margin keeps a rounding error from counting an event exactly one window ago.
    while ((this.#times[this.#oldest] as number) <= time - this.windowMs + 1e-6) this.#oldest++;
    const inWindow = this.#times.length - this.#oldest;
    if (inWindow > this.peak) this.peak = inWindow;
    if (this.#oldest > inWindow) {
      this.#times = this.#times.slice(this.#oldest);
      this.#oldest = 0;
    }
  }
}
