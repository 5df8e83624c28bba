import { assemble } from '../../shared/library/cache/assemble.ts';
import { cacheContext } from '../../shared/library/cache/context.ts';
import type { Shortcut } from '../../shared/library/cache/reader.ts';
import { fixedTtl } from '../../shared/library/cache/ttl.ts';
import { failOpen } from '../../shared/library/stores/fail-open.ts';
import { liveClock as clock } from '../../shared/library/time/live-clock.ts';
import { childSetUp, released } from '../../shared/system/child.ts';
import type { Params } from './params.ts';
import { defences, type FleetVariant, type FromReplica, KEY, type Page, type ToReplica } from './protocol.ts';
import { openStore, type StoreAddress } from './shared-store.ts';

// One instance of the application, as a process of its own. Its origin is its parent.

const { who, defence, params, address } = await childSetUp<{
  who: number;
  defence: FleetVariant;
  params: Params;
  address: StoreAddress;
}>();
const store = await openStore(address);
// Connects now, so that the race does not begin with a handshake. A machine that is busy starting the fleet may
// miss the deadline; the store then connects on its next call.
await Promise.resolve(store.get('warm-up')).catch(() => {});
await released();

const tell = (message: FromReplica) => process.send?.(message);
const answers: ((page: Page) => void)[] = [];
const load = () => new Promise<Page>((resolve) => tell({ query: answers.push(resolve) - 1 }));
process.on('message', ({ query, report }: ToReplica) => answers[query]?.({ report, by: who }));

const cache = cacheContext({ clock, store: failOpen(store, { clock, onError() {} }), ttl: fixedTtl(600_000) });
const strategy = defences[defence](params);
const reader = assemble(cache, strategy(cache)).read;
for (let caller = 0; caller < params.concurrency; caller++) {
  let shortcut: Shortcut | undefined;
  reader({ key: KEY, load, onShortcut: (taken) => (shortcut = taken) }).then(
    () => tell({ type: 'ended', who, at: clock.now(), ending: 'succeeded', shortcut }),
    () => tell({ type: 'ended', who, at: clock.now(), ending: 'failed' }),
  );
}
