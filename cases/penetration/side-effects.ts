import type { Clock } from '../../shared/library/time/clock.ts';
import type { SimulatedValue } from '../../shared/model/stages/flow.ts';
import type { Observer } from '../../shared/model/stages/observer.ts';
import type { Request } from '../../shared/model/stages/request.ts';

/** Counts the harm that a defence against absent keys does to the products that exist. */
export class SideEffects implements Observer {
  evictedProducts = 0;
  hiddenProducts = 0;

  constructor(private readonly clock: Clock) {}

  entryEvicted(_cache: string, value: SimulatedValue, expiresAt: number): void {
    if (value !== null && this.clock.now() < expiresAt) this.evictedProducts++;
  }

  turnedAway({ flow }: Request): void {
    if (!flow.settings.absent) this.hiddenProducts++;
  }
}
