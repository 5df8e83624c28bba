import type { Scenario } from '../../../../shared/model/scenario/schema.ts';
import { cacheOffers } from './caches.ts';
import { capacityOffers } from './capacity.ts';
import { clientOffers } from './clients.ts';
import type { Offer } from './defence.ts';
import { loadOffers } from './load.ts';

/** Where several do equally well, the earlier is recommended. So those that are easier to ship come first. */
export function offersFor(scenario: Scenario): Offer[] {
  return [cacheOffers, loadOffers, clientOffers, capacityOffers].flatMap((offersOf) => offersOf(scenario));
}
