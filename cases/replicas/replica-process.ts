import { liveClock } from '../../shared/library/time/live-clock.ts';
import { Catalogue } from '../../shared/origin/catalogue.ts';
import { childSetUp, released } from '../../shared/system/child.ts';
import { type ReplicaSetUp, takeCallers } from './replica.ts';
import { openStore, type StoreAddress } from './shared-store.ts';

const setUp = await childSetUp<ReplicaSetUp & { address: StoreAddress }>();
const catalogue = new Catalogue(1000);
const store = await openStore(setUp.address);
// Connects now, so that the race does not begin with a handshake. A machine that is busy starting the fleet may
// miss the deadline; the store then connects on its next call.
await Promise.resolve(store.get('warm-up')).catch(() => {});
await released();
takeCallers(setUp, { clock: liveClock, store, catalogue, tell: (event) => process.send?.(event) });
