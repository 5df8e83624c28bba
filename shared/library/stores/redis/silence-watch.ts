import { Queue } from '../../collections/queue.ts';
import { every, type Timer } from '../../time/clock.ts';
import { liveClock } from '../../time/live-clock.ts';

const TICKS = 10;

/**
 * Fails the calls to one server when it has sent nothing for `timeoutMs`.
 *
 * A deadline for each call would blame the server for our own troubles: a thread that was blocked while the answer
 * lay in its socket, a long queue of our own calls, or a big value on a slow link. So only silence counts, and it is
 * counted in ticks of a timer, of which a blocked thread gets one however long it was blocked.
 */
export class SilenceWatch {
  readonly #waiting = new Queue<(error: Error) => void>();
  #ticker: Timer | undefined;
  #silentTicks = 0;
  #bytesAtLastTick: number | undefined;
  #outage: { error: Error; at: number } | undefined;

  constructor(
    private readonly timeoutMs: number,
    private readonly bytesRead: () => number | undefined,
    private readonly onSilence: () => void,
  ) {}

  call<T>(send: () => Promise<T>): Promise<T> {
    if (this.#outage && this.#isKnownDown(liveClock.now() - this.#outage.at)) return Promise.reject(this.#outage.error);
    return new Promise((resolve, reject) => {
      const sent = send();
      const place = this.#waiting.push(reject);
      this.#ticker ??= every(liveClock, this.timeoutMs / TICKS, () => this.#tick());
      const settle =
        <A>(pass: (answer: A) => void) =>
        (answer: A) => {
          if (!this.#waiting.has(place)) return;
          this.#waiting.remove(place);
          this.#outage = undefined;
          this.#silentTicks = 0;
          this.#bytesAtLastTick = undefined;
          pass(answer);
        };
      sent.then(settle(resolve), settle(reject));
    });
  }

  /** After a pause, one call finds out whether the outage is over, and the rest do not wait to hear how that went. */
  #isKnownDown(sinceMs: number): boolean {
    return sinceMs < this.timeoutMs / 5 || (this.#waiting.size > 0 && sinceMs < 2 * this.timeoutMs);
  }

  #tick(): void {
    // The timer stops here and not with the last answer, so that calls in quick succession share one.
    if (this.#waiting.size === 0) {
      this.#stop();
      return;
    }
    if (this.#silentTicks > 0 && this.#bytesHaveCome()) this.#silentTicks = 0;
    // The first tick may come just after the call.
    if (++this.#silentTicks <= TICKS) return;
    const error = new Error(`no answer within ${this.timeoutMs} ms`);
    this.#outage = { error, at: liveClock.now() };
    while (this.#waiting.oldest) this.#waiting.shift()?.(error);
    this.#stop();
    this.onSilence();
  }

  #bytesHaveCome(): boolean {
    const [before, now] = [this.#bytesAtLastTick, this.bytesRead()];
    this.#bytesAtLastTick = now;
    return before !== undefined && now !== undefined && now > before;
  }

  #stop(): void {
    this.#ticker?.cancel();
    this.#ticker = undefined;
    this.#silentTicks = 0;
  }
}
