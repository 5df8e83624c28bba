import type { Reader } from '../../../library/cache/reader.ts';
import { refreshAhead } from '../../../library/cache/refresh-ahead.ts';
import type { Ttl } from '../../../library/cache/ttl.ts';
import type { Store } from '../../../library/stores/store.ts';
import { times } from '../../../stats/numbers.ts';
import { copyOf, type Flow, type SimulatedValue } from '../flow.ts';
import type { Host, Request } from '../request.ts';
import { type CacheConfig, copiesOf } from './config.ts';
import type { CachePolicy } from './policy.ts';
import type { RequestRead } from './request-read.ts';

/** The edge refreshes a whole page. No client has chosen its other keys, so they are the next in popularity. */
function requestFor(flow: Flow, id: number, { owner }: CacheConfig): Request {
  const { keys, reads } = flow.settings;
  const isPage = owner === 'location' && reads > 1;
  const otherKeys = isPage ? times(reads - 1, (index) => flow.keyOf((id + 1 + index) % keys)) : undefined;
  return { flow, key: flow.keyOf(id), otherKeys };
}

/** Starts one host's timers for `refresh_ahead`. A change does not reset them, and they store under the current policy. */
export function startRefreshes(
  policy: { readonly current: CachePolicy },
  host: Host,
  store: Store<SimulatedValue>,
  load: Reader<SimulatedValue>,
): void {
  const { config } = policy.current;
  const ahead = config.settings.refresh_ahead;
  if (!ahead) return;
  const context = {
    ...policy.current.context(host.clock, store),
    get softFraction() {
      return policy.current.config.softFraction;
    },
  };
  const options = { everyMs: ahead.every, timeoutMs: Infinity, onError() {} };
  for (const flow of policy.current.ttls.keys()) {
    const ttl: Ttl<SimulatedValue> = (value) => (policy.current.ttls.get(flow) as Ttl<SimulatedValue>)(value);
    for (let id = 0; id < Math.min(ahead.keys, flow.settings.keys); id++) {
      const reload: Reader<SimulatedValue> = (refresh) =>
        load({ ...refresh, request: requestFor(flow, id, config) } as RequestRead);
      for (const key of times(copiesOf(flow.settings, config), (copy) => copyOf(flow.keyOf(id), copy)))
        host.onStop.push(refreshAhead(context, { key, ttl, load: reload }, options).cancel);
    }
  }
}
