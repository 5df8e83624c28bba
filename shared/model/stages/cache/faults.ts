import { withDeadline } from '../../../library/resilience/deadline.ts';
import { NodeUnavailableError, StoreUnavailableError } from '../../../library/stores/errors.ts';
import { isPending } from '../../../library/stores/store.ts';
import { type Clock, sleepUntil } from '../../../library/time/clock.ts';
import type { Hop } from '../../remote.ts';
import { ALL_KEYS, type KeyFilter } from './key-ring.ts';

const DOWN = new StoreUnavailableError('The cache does not answer');
/** As with the library's Redis Cluster client, a replica goes on using the rest of the cache. */
const PARTLY_DOWN = new NodeUnavailableError('A part of the cache does not answer');

/** The current crashes and stalls of a cache's server. Each affects some or all of its keys. */
export class Faults {
  readonly #crashes: KeyFilter[] = [];
  #stalls: { keys: KeyFilter; until: number }[] = [];

  constructor(private readonly clock: Clock) {}

  crash(keys: KeyFilter): void {
    this.#crashes.push(keys);
  }

  recover(keys: KeyFilter): void {
    this.#crashes.splice(this.#crashes.indexOf(keys), 1);
  }

  stall(keys: KeyFilter, until: number): void {
    this.#stalls.push({ keys, until });
    this.clock.at(until, () => (this.#stalls = this.#stalls.filter((stall) => stall.until > until)));
  }

  /** Fails a command for a key that is down, and holds back one for a key that is stalled. */
  readonly hop: Hop = (call, key) => {
    if (this.#crashes.some((keys) => keys(key))) throw this.#crashes.includes(ALL_KEYS) ? DOWN : PARTLY_DOWN;
    const until = this.#stalledUntil(key);
    return this.clock.now() < until ? sleepUntil(this.clock, until).then(call) : call();
  };

  /** A replica's own timeout on a command. */
  within(timeoutMs: number): Hop {
    return (call, key) => {
      const answer = call();
      if (!isPending(answer)) return answer;
      const isPartial = this.#stalledUntil(key) > 0 && this.#stalls.every(({ keys }) => keys !== ALL_KEYS);
      return withDeadline(this.clock, timeoutMs, Promise.resolve(answer), () => (isPartial ? PARTLY_DOWN : DOWN));
    };
  }

  #stalledUntil(key: string): number {
    return this.#stalls.reduce((latest, { keys, until }) => (keys(key) ? Math.max(latest, until) : latest), 0);
  }
}
