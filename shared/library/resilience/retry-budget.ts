import { checkOption, is } from '../options.ts';

/**
 * A token bucket that only successes refill, shared by all the calls to one service. When nothing succeeds, retries
 * stop altogether; an allowance of 10% of requests would keep 10% more load on a service that is already overloaded.
 */
export class RetryBudget {
  #tokens: number;

  constructor(
    private readonly capacity = 10,
    private readonly tokensPerSuccess = 0.1,
  ) {
    checkOption('RetryBudget', 'tokensPerSuccess', tokensPerSuccess, is.amount);
    this.#tokens = checkOption('RetryBudget', 'capacity', capacity, is.amount);
  }

  recordSuccess(): void {
    this.#tokens = Math.min(this.capacity, this.#tokens + this.tokensPerSuccess);
  }

  /** Pays for one retry, if it can. */
  trySpend(): boolean {
    // In floating point, ten times 0.1 is slightly less than 1.
    if (this.#tokens < 1 - 1e-9) return false;
    this.#tokens--;
    return true;
  }
}
