import { liveClock } from '../../shared/library/time/live-clock.ts';
import { times } from '../../shared/stats/numbers.ts';
import { startChild } from '../../shared/system/child.ts';
import type { StartFleet } from './fleet.ts';
import { KEY } from './replica.ts';
import { openStore, provideStore } from './shared-store.ts';

/** Replicas are operating-system processes, and faults are signals. */
export const startLiveFleet: StartFleet = async (experiment, { defence, params }, tell) => {
  const { address, takeDown, freeze } = await provideStore(experiment, params);
  const store = experiment.own(await openStore(address));
  // An unreachable store should stop the run here, not pass for a lock that does not work.
  await store.get(KEY);
  // Owned before the replicas, so that it runs after they are gone. A store that takes a fault is ours to throw away.
  if (!params.fault.startsWith('store-')) experiment.own({ close: () => store.delete(KEY) });

  const replicas = times(params.replicas, (who) =>
    experiment.own(startChild('cases/replicas/replica-process.ts', { who, defence, params, address }, tell)),
  );
  await Promise.all(replicas.map((replica) => replica.ready));
  if (params.fault === 'store-down') await takeDown();
  if (params.fault === 'store-frozen') freeze();

  const signal = (name: NodeJS.Signals) => (who: number) => void replicas[who]?.child.kill(name);
  return {
    now: liveClock.now,
    release() {
      for (const replica of replicas) replica.release();
    },
    kill: signal('SIGKILL'),
    freeze: signal('SIGSTOP'),
    thaw: signal('SIGCONT'),
    storedPage: async () => (await store.get(KEY))?.value,
  };
};
