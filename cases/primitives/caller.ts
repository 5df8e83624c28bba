import { sleep } from '../../shared/library/time/clock.ts';
import { liveClock } from '../../shared/library/time/live-clock.ts';
import { Catalogue } from '../../shared/model/catalogue.ts';
import type { LoggedEvent } from '../../shared/model/event-log.ts';

export interface CallerSetUp {
  who: number;
  callers: number;
  cost: number;
  form: 'right' | 'mistake';
}

export type CallerMessage =
  LoggedEvent | { type: 'released'; at: number } | { type: 'blocked' } | { type: 'waited for the GIL' };

/** What one thread or process sees of the origin, and how it reports. The origin keeps a core busy in SQLite. */
export class PrimitiveCaller {
  readonly #catalogue = new Catalogue(1000);
  #computations = 0;

  constructor(
    private readonly setUp: CallerSetUp,
    private readonly report: (message: CallerMessage) => void,
  ) {}

  released(): void {
    this.report({ type: 'released', at: liveClock.now() });
  }

  compute(): number {
    const value = this.#work(this.#begin());
    this.report({ type: 'finished', who: this.setUp.who, at: liveClock.now() });
    return value;
  }

  /** The same work in slices, between which the event loop runs other callers. */
  async computeInSlices(): Promise<number> {
    const until = this.#begin();
    let value: number;
    do {
      await sleep(liveClock, 0);
      value = this.#work(liveClock.now() + 1);
    } while (liveClock.now() < until);
    this.report({ type: 'finished', who: this.setUp.who, at: liveClock.now() });
    return value;
  }

  /** A caller that did not compute got another caller's value, either by waiting for it or as a plain hit. */
  answered(value: number, missedFirst = true): void {
    const computed = this.#computations-- > 0;
    const shortcut = computed || !value ? undefined : missedFirst ? 'coalesced' : 'hit';
    this.report({
      type: 'ended',
      who: this.setUp.who,
      at: liveClock.now(),
      ending: value ? 'succeeded' : 'failed',
      shortcut,
    });
  }

  #begin(): number {
    this.#computations++;
    this.report({ type: 'admitted', who: this.setUp.who, at: liveClock.now() });
    return liveClock.now() + this.setUp.cost;
  }

  #work(until: number): number {
    let report: string;
    do report = this.#catalogue.report('report');
    while (liveClock.now() < until);
    return JSON.parse(report).total;
  }
}
