export interface Attribution {
  caller?: { name: string };
}

/**
 * Tracks the caller on whose behalf code is running, for as long as that is certain. Browsers have no
 * AsyncLocalStorage, but here time passes only through timers, and each timer can remember who set it.
 */
export class CallerTracker {
  /** Mutable, so that an attribution can be withdrawn after events have recorded it. */
  current: Attribution = {};
  /** The copy of the module whose code is running. That is always known, since no two instances run in one step. */
  copy: unknown;

  begin(copy: unknown, caller?: Attribution['caller']): void {
    this.copy = copy;
    this.current = { caller };
  }

  /** From here on, the code of several callers may run. */
  loseTrack(): void {
    this.current = {};
  }

  /** Called when a caller has its answer, since anything else in this step was for another caller, or in the background. */
  withdraw(caller: Attribution['caller']): void {
    if (this.current.caller === caller) this.current.caller = undefined;
  }

  bind(callback: () => void): () => void {
    const { copy, current } = this;
    return () => {
      this.begin(copy, current.caller);
      callback();
    };
  }
}
