import { formatDuration } from '../../../stats/duration.ts';
import type { OriginCall } from '../../origin.ts';
import { COLLAPSE_LASTS_MS, Overload } from '../overload.ts';
import type { RunContext } from '../stage.ts';
import type { OriginScenario } from './capacity.ts';

/** The share is taken over at least this many calls and this long, since successes come in runs. */
const RECENT = { calls: 20, ms: 2000 };

/** Counts statement timeouts. They keep the backlog short, so a collapse then shows as calls that never finish. */
export class Timeouts {
  count = 0;
  /** The timeouts of calls that would have finished in time on an idle origin. */
  fromContention = 0;
  /** Exponentially decaying counts. */
  #recent = { ended: 0, timedOut: 0, at: 0 };
  readonly #overload: Overload;

  constructor(private readonly run: RunContext<OriginScenario>) {
    this.#overload = new Overload(0.5, run.settings.current.duration);
  }

  record({ hasTimedOut, costMs, heldMs }: OriginCall, slowdown: number): void {
    if (hasTimedOut) this.count++;
    if (hasTimedOut && costMs * slowdown >= heldMs) return;
    if (hasTimedOut) this.fromContention++;
    const now = this.run.experiment.clock.now();
    const { ended, timedOut, at } = this.#recent;
    const kept = Math.max(1 - 1 / RECENT.calls, Math.exp((at - now) / RECENT.ms));
    this.#recent = { ended: kept * ended + 1, timedOut: kept * timedOut + Number(hasTimedOut), at: now };
    this.#overload.update(now, this.#recentShare);
  }

  finish(): void {
    const { experiment, settings } = this.run;
    const { duration, origin } = settings.current;
    // If calls have stopped, for example because the traffic is blocked, the share is out of date and proves nothing.
    const isCurrent = (experiment.stop?.at ?? duration) - this.#recent.at < COLLAPSE_LASTS_MS + (origin.timeout ?? 0);
    if (!origin.timeout || !isCurrent) return;
    const at = this.#overload.collapsedAt(experiment);
    const limit = formatDuration(origin.timeout);
    if (at !== undefined)
      experiment.collapsed(
        at,
        `from then on, calls slowed each other so much that most hit the origin's statement timeout of ${limit}`,
      );
  }

  get #recentShare(): number {
    return this.#recent.timedOut / Math.max(this.#recent.ended, RECENT.calls);
  }
}
