import { StoreUnavailableError } from '../../shared/library/stores/errors.ts';
import { MemoryStore } from '../../shared/library/stores/memory-store.ts';
import { after, type Clock, sleep, type Timer } from '../../shared/library/time/clock.ts';
import { uniform } from '../../shared/library/time/random.ts';
import { type Hop, remote } from '../../shared/model/remote.ts';
import { Catalogue } from '../../shared/origin/catalogue.ts';
import { times } from '../../shared/stats/numbers.ts';
import type { StartFleet } from './fleet.ts';
import { KEY, type Page, takeCallers } from './replica.ts';

/** The Redis store's default deadline. */
const STORE_TIMEOUT_MS = 1000;

/** A process's view of time. While it is frozen the time goes on, and its timers wait. */
class ProcessClock implements Clock {
  #overdue: Set<() => void> | undefined;

  constructor(private readonly clock: Clock) {}

  now(): number {
    return this.clock.now();
  }

  at(time: number, callback: () => void): Timer {
    let cancelled = false;
    const fire = () => {
      if (this.#overdue) this.#overdue.add(fire);
      else if (!cancelled) callback();
    };
    this.clock.at(time, fire);
    return { cancel: () => (cancelled = true) };
  }

  freeze(): void {
    this.#overdue ??= new Set();
  }

  thaw(): void {
    for (const fire of this.#overdue ?? []) after(this.clock, 0, fire);
    this.#overdue = undefined;
  }
}

export const startSimulatedFleet: StartFleet = async (experiment, { defence, params }, tell) => {
  const catalogue = experiment.own(new Catalogue(1000));
  const shared = new MemoryStore<Page>({ clock: experiment.clock });
  const clocks = times(params.replicas, () => new ProcessClock(experiment.clock));
  const random = experiment.random('network');

  function network(clock: Clock): Hop {
    const roundTripMs = params.fault === 'store-frozen' ? STORE_TIMEOUT_MS : uniform(random, 0.2, 1);
    return async (call) => {
      await sleep(clock, roundTripMs);
      if (params.fault.startsWith('store-')) throw new StoreUnavailableError('The store does not answer');
      return call();
    };
  }

  return {
    now: () => experiment.clock.now(),
    release() {
      for (const [who, clock] of clocks.entries()) {
        takeCallers({ who, defence, params }, { clock, catalogue, tell, store: remote(shared, network(clock)) });
      }
    },
    // To the rest of the fleet, a killed process is one that stays frozen.
    kill: (who) => clocks[who]?.freeze(),
    freeze: (who) => clocks[who]?.freeze(),
    thaw: (who) => clocks[who]?.thaw(),
    storedPage: async () => shared.get(KEY)?.value,
  };
};
