import { plural } from '../../../stats/format.ts';
import type { Path } from '../../scenario/patch.ts';
import { demand } from '../../scenario/scenario-error.ts';
import type { TrafficSettings } from './keys.ts';

export function checkTraffic(traffic: TrafficSettings, path: Path, duration: number): void {
  const { rps, crowd, clients } = traffic;
  demand(rps || crowd, [...path, 'rps'], 'is required, unless the traffic is a crowd.');
  const waits = traffic.retry?.base || traffic.retry?.cap;
  demand(
    !waits || traffic.retry?.backoff,
    [...path, 'retry', 'backoff'],
    'is required with base or cap. Try full-jitter.',
  );
  const { refusals, times, backoff = 'immediate', budget } = traffic.retry ?? {};
  demand(
    !refusals || times !== Infinity || backoff !== 'immediate' || budget !== undefined,
    [...path, 'retry', 'refusals'],
    'would retry without end in a single instant, since a refusal takes no time. Add a backoff, or limit the times.',
  );
  demand(
    !traffic.cacheable || traffic.reads <= traffic.keys,
    [...path, 'reads'],
    `is ${traffic.reads}, which is more than the traffic's ${plural(traffic.keys, 'key')}. Raise keys.`,
  );
  const perClient = 'so say how many there are, as in clients: 100.';
  demand(
    clients || !traffic.breaker,
    [...path, 'breaker'],
    `needs clients. Each client has a breaker of its own, ${perClient}`,
  );
  demand(
    clients || traffic.retry?.budget === undefined,
    [...path, 'retry', 'budget'],
    `needs clients. Each client has a budget of its own, ${perClient}`,
  );
  demand(traffic.keys < Infinity || traffic.skew === 0, [...path, 'skew'], 'means nothing when every key is new.');
  demand(!traffic.absent || !traffic.writes, [...path, 'writes'], 'cannot go to keys that are absent.');
  if (traffic.cost.mean === 0) {
    demand(
      !traffic.cacheable,
      [...path, 'cost'],
      'can be 0 only with cacheable: false, for a page that makes no call to the origin.',
    );
    demand(!traffic.writes, [...path, 'writes'], 'needs a cost above 0, since a write is a call to the origin.');
  }
  if (!crowd) return;
  const lastBatchAt = crowd.at + (crowd.batches - 1) * crowd.every;
  demand(
    lastBatchAt < duration && lastBatchAt + crowd.within <= duration,
    [...path, 'crowd'],
    'must have arrived by the end of the run.',
  );
}
