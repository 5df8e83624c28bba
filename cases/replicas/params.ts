import { z } from 'zod';
import { param } from '../../shared/model/case-params.ts';
import { choice, duration, integer } from '../../shared/params/fields.ts';

export const params = z.object({
  replicas: integer('How many instances of the application there are.', 4, 1, 1000),
  concurrency: integer('Callers at each replica.', 50, 1, 10_000),
  cost: param.cost(500),
  pool: param.pool('unlimited'),
  cores: param.cores('unlimited'),
  lease: duration('How long the distributed lock lasts unless its holder renews it.', '400ms', '10ms', '1m'),
  timeout: param.timeout('10s'),
  fault: choice('What goes wrong. The holder is the first replica to compute.', [
    'none',
    'holder-killed',
    'holder-frozen',
    'store-down',
    'store-frozen',
  ]),
  store: choice('What the processes share in a live run.', ['sqlite', 'redis']),
});

export type Params = z.output<typeof params>;

/** The fault hits the holder early in its computation. A frozen holder wakes after its lease has expired and a successor has finished. */
export function faultTimes({ cost, lease }: Params) {
  return { strikesAt: cost / 4, frozenForMs: 2 * lease + 1.5 * cost };
}
