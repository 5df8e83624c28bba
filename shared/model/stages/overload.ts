import type { Experiment } from '../../engine/experiment.ts';
import { requestsOf } from './clients/rates.ts';
import type { Flow } from './flow.ts';

/** An overload that lasts this long and continues to the end of the run counts as a collapse. */
export const COLLAPSE_LASTS_MS = 10_000;

/** Follows a measure of overload, such as how long a queue makes its callers wait. */
export class Overload {
  #startedAt: number | undefined;
  #level = 0;

  constructor(
    public limit: number,
    private readonly duration: number,
  ) {}

  /** The level when the traffic ended. A queue that empties only because requests have stopped has not recovered. */
  get lastLevel(): number {
    return this.#level;
  }

  /** Hysteresis: an overload ends only at half the limit, so that a fluctuating queue counts as one overload. */
  update(now: number, level: number): void {
    if (now > this.duration) return;
    this.#level = level;
    if (level > this.limit) this.#startedAt ??= now;
    else if (level < this.limit / 2) this.#startedAt = undefined;
  }

  /** When it began, if the traffic has ended in an overload that lasted. */
  collapsedAt({ stop }: Experiment): number | undefined {
    const hasLasted = this.#startedAt !== undefined && (stop || this.duration - this.#startedAt >= COLLAPSE_LASTS_MS);
    return hasLasted && this.#level > this.limit ? this.#startedAt : undefined;
  }
}

/** The traffic with the most requests, by which a collapse is judged. */
export function mainFlowOf(flows: Flow[], duration: number): Flow {
  const requests = ({ settings }: Flow) => requestsOf(settings, duration);
  return flows.reduce((a, b) => (requests(b) > requests(a) ? b : a));
}

/** Even a caller with no timeout does not wait for ever. */
export const boundedPatienceMs = (timeoutMs = Infinity) => (timeoutMs < Infinity ? timeoutMs : COLLAPSE_LASTS_MS);
