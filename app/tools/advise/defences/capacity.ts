import type { Scenario } from '../../../../shared/model/scenario/schema.ts';
import { parallelismOf, usablePoolOf } from '../../../../shared/model/stages/origin/capacity.ts';
import { and, formatNumber, plural } from '../../../../shared/stats/format.ts';
import { type Offer, offer } from './defence.ts';

/** Offers to double the calls that run at full speed (with more connections, cores or both), or to double the workers. */
export function capacityOffers(scenario: Scenario): Offer[] {
  const { app, origin } = scenario;
  const { cores = Infinity } = origin;
  const needed = 2 * parallelismOf(scenario);
  const doubled = (pool: number) => (pool < Infinity && usablePoolOf(scenario) < needed ? 2 * pool : undefined);
  const [appPool, originPool, moreCores] = [doubled(app.pool), doubled(origin.pool), cores < needed && needed];
  const atOrigin = [
    moreCores && `${formatNumber(moreCores)} cores`,
    originPool && plural(originPool, 'connection'),
  ].flatMap((part) => part || []);
  const parts = [
    atOrigin.length > 0 && `the origin ${and.format(atOrigin)}`,
    appPool && `each replica ${plural(appPool, 'connection')}`,
  ].flatMap((part) => part || []);
  const offers = [
    ...offer(needed < Infinity, moreCores ? 'more-cores' : 'bigger-pool', () => ({
      changes: {
        ...(appPool && { app: { pool: appPool } }),
        ...((originPool || moreCores) && {
          origin: { ...(moreCores && { cores: moreCores }), ...(originPool && { pool: originPool }) },
        }),
      },
      step: `Give ${parts.join(', and ')}.${cores < Infinity ? '' : ' This assumes that the extra concurrency does not slow any call down. In a real database it usually does.'}`,
      ...(appPool && { code: { pg: `const pool = new Pool({ max: ${appPool} });` } }),
      price: `the cost of twice the ${and.format([moreCores && 'cores', (appPool || originPool) && 'connections'].flatMap((part) => part || []))} at the origin`,
    })),
    ...offer(app.workers < Infinity, 'more-workers', () => ({
      changes: { app: { workers: 2 * app.workers } },
      step: `Give each replica ${plural(2 * app.workers, 'worker')}. It must have the memory and the CPU for them.`,
      price: 'the cost of twice the workers',
    })),
  ];
  return offers.map((each) => ({ ...each, isCapacity: true }));
}
