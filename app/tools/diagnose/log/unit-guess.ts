import { percentile } from '../../../../shared/stats/numbers.ts';
import type { LogRecord } from './record.ts';
import { BARE } from './shapes.ts';
import type { Unit } from './values.ts';

const SAMPLE = 10_000;

/** Finds one unit for all the durations that have none, from how they are written and how long a hit would then take. */
export class UnitGuess {
  field: string | undefined;
  readonly #all: number[] = [];
  readonly #hits: number[] = [];

  consider({ unitUnknownIn, duration, cache }: LogRecord): void {
    if (!unitUnknownIn) return;
    this.field = unitUnknownIn;
    if (this.#all.length < SAMPLE) this.#all.push(duration);
    if (cache === 'hit' && this.#hits.length < SAMPLE) this.#hits.push(duration);
  }

  /** Undefined if two units are as likely. */
  get unit(): Unit | undefined {
    const [slow, hit] = [percentile(this.#all, 90), percentile(this.#hits, 50)];
    // Apache's and Varnish's %D, in which no hit takes under 20, or their %{ms}T or %T.
    if (this.field === BARE.integer) {
      if (hit >= 20 || slow >= 30_000) return 'us';
      return this.#hits.length > 0 && hit < 5 && percentile(this.#all, 100) >= 200 ? 'ms' : undefined;
    }
    if (!this.#all.every(Number.isInteger) && slow < 10) return 's';
    if (hit >= 1e6) return 'ns';
    // A hit of 300 could be a far client's milliseconds, or a quick cache's microseconds.
    if (hit >= 1000 || slow >= 30_000) return 'us';
    return hit < 100 ? 'ms' : undefined;
  }
}
