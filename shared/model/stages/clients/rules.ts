import { plural } from '../../../stats/format.ts';
import type { Path } from '../../scenario/patch.ts';
import { ensure } from '../../scenario/scenario-error.ts';
import type { TrafficSettings } from './keys.ts';

export function checkTraffic(traffic: TrafficSettings, path: Path, duration: number): void {
  const { rps, crowd, clients } = traffic;
  ensure(
    rps || crowd,
    [...path, 'rps'],
    'is required, unless the traffic has a crowd. Give the requests a second, as in rps: 100.',
  );
  const waits = traffic.retry?.base || traffic.retry?.cap;
  ensure(
    !waits || traffic.retry?.backoff,
    [...path, 'retry', 'backoff'],
    'is required with base or cap. Try full-jitter.',
  );
  const { refusals, times, backoff = 'immediate', budget } = traffic.retry ?? {};
  ensure(
    !refusals || times !== Infinity || backoff !== 'immediate' || budget !== undefined,
    [...path, 'retry', 'refusals'],
    'would cause an endless loop of retries, because a rejection takes no time. Add a backoff, or lower retry.times.',
  );
  ensure(
    !traffic.cacheable || traffic.reads <= traffic.keys,
    [...path, 'reads'],
    `is ${traffic.reads}, which is more than the traffic's ${plural(traffic.keys, 'key')}. Raise keys.`,
  );
  const perClient = 'so say how many there are, as in clients: 100.';
  ensure(
    clients || !traffic.breaker,
    [...path, 'breaker'],
    `needs clients. Each client has a breaker of its own, ${perClient}`,
  );
  ensure(
    clients || traffic.retry?.budget === undefined,
    [...path, 'retry', 'budget'],
    `needs clients. Each client has a budget of its own, ${perClient}`,
  );
  ensure(
    traffic.keys < Infinity || traffic.skew === 0,
    [...path, 'skew'],
    'has no effect with keys: unlimited, where every request is for a new key. Remove it.',
  );
  ensure(
    !traffic.absent || !traffic.writes,
    [...path, 'writes'],
    'cannot be used with absent: true, because those keys do not exist. Remove one of them.',
  );
  if (traffic.cost.mean === 0) {
    ensure(
      !traffic.cacheable,
      [...path, 'cost'],
      'can be 0 only with cacheable: false, for a page that makes no call to the origin.',
    );
    ensure(!traffic.writes, [...path, 'writes'], 'needs a cost above 0, since a write is a call to the origin.');
  }
  if (!crowd) return;
  const lastBatchAt = crowd.at + (crowd.batches - 1) * crowd.every;
  ensure(
    lastBatchAt < duration && lastBatchAt + crowd.within <= duration,
    [...path, 'crowd'],
    'must arrive before the run ends. Move it earlier, or raise the duration.',
  );
}
