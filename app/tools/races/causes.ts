export interface Cause {
  caller?: { name: string };
}

/**
 * Keeps track of the caller on whose behalf code now runs, for as long as that is certain. Browsers have no
 * AsyncLocalStorage, but here time passes only through timers, and each timer can remember who set it.
 */
export class Causes {
  /** Whoever keeps this object learns of it if the attribution is withdrawn. */
  current: Cause = {};
  /** The copy of the module whose code runs. That is never in doubt, since no two instances run in one step. */
  copy: unknown;

  begin(copy: unknown, caller?: Cause['caller']): void {
    this.copy = copy;
    this.current = { caller };
  }

  /** From here on, the code of several callers may run. */
  loseTrack(): void {
    this.current = {};
  }

  /** A caller has its answer, so what else was done in this step was for another caller, or in the background. */
  withdraw(caller: Cause['caller']): void {
    if (this.current.caller === caller) this.current.caller = undefined;
  }

  carriedTo(callback: () => void): () => void {
    const { copy, current } = this;
    return () => {
      this.begin(copy, current.caller);
      callback();
    };
  }
}
