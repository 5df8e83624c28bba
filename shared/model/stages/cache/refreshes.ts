import type { Reader } from '../../../library/cache/reader.ts';
import { refreshAhead } from '../../../library/cache/refresh-ahead.ts';
import type { Store } from '../../../library/stores/store.ts';
import type { Clock, Timer } from '../../../library/time/clock.ts';
import { times } from '../../../stats/numbers.ts';
import { copyOf, type Flow, type Value } from '../flow.ts';
import type { Request } from '../request.ts';
import { copiesOf } from './config.ts';
import type { CachePolicy, RequestRead } from './policy.ts';

/** No client has chosen the page's other keys, so they are the next in popularity. */
function requestFor(flow: Flow, id: number): Request {
  const { keys, reads } = flow.settings;
  const otherKeys = reads > 1 ? times(reads - 1, (index) => flow.keyOf((id + 1 + index) % keys)) : undefined;
  return { flow, key: flow.keyOf(id), otherKeys };
}

/** One host's timers for `refresh_ahead`. */
export function startRefreshes(policy: CachePolicy, clock: Clock, store: Store<Value>, load: Reader<Value>): Timer[] {
  const ahead = policy.config.settings.refresh_ahead;
  if (!ahead) return [];
  const context = policy.context(clock, store);
  const options = { everyMs: ahead.every, timeoutMs: Infinity, onError() {} };
  return [...policy.ttls].flatMap(([flow, ttl]) => {
    const requests = times(Math.min(ahead.keys, flow.settings.keys), (id) => requestFor(flow, id));
    return requests.flatMap((request) => {
      const reload: Reader<Value> = (refresh) => load({ ...refresh, request } as RequestRead);
      const keys = times(copiesOf(flow.settings, policy.config), (copy) => copyOf(request.key, copy));
      return keys.map((key) => refreshAhead(context, { key, ttl, load: reload }, options));
    });
  });
}
