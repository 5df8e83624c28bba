import { after, type Clock } from '../../../shared/library/time/clock.ts';

/** Under the 30 s after which proxies and phones tend to drop a silent request. */
const LONGEST_WAIT_MS = 20_000;

/** A count of changes that can be waited for: long polling, which needs no reconnecting and loses nothing. */
export class ChangeFeed {
  version = 0;
  readonly #waiters = new Set<() => void>();

  constructor(private readonly clock: Clock) {}

  announce(): void {
    this.version++;
    for (const wake of this.#waiters) wake();
  }

  /** Resolves when the version is another, when the asker has left, or after a while with no change. */
  async since(version: number, signal?: AbortSignal): Promise<void> {
    if (version !== this.version) return;
    await new Promise<void>((resolve) => {
      const wake = () => {
        timer.cancel();
        this.#waiters.delete(wake);
        resolve();
      };
      const timer = after(this.clock, LONGEST_WAIT_MS, wake);
      this.#waiters.add(wake);
      signal?.addEventListener('abort', wake);
    });
  }
}
