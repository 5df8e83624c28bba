import type { Experiment } from '../../shared/engine/experiment.ts';
import type { Metrics } from '../../shared/engine/report.ts';
import { sleep } from '../../shared/library/time/clock.ts';
import { liveClock } from '../../shared/library/time/live-clock.ts';
import { Catalogue } from '../../shared/model/catalogue.ts';
import { EventLog } from '../../shared/model/event-log.ts';
import { Origin } from '../../shared/model/origin.ts';
import { capacityRps } from '../../shared/model/recorded-origin.ts';
import { times } from '../../shared/stats/numbers.ts';
import { startChild } from '../../shared/system/child.ts';
import { faultTimes, type Params } from './params.ts';
import { type FleetVariant, type FromReplica, KEY, type ToReplica } from './protocol.ts';
import { openStore, provideStore } from './shared-store.ts';

/** Replicas are operating-system processes, and faults are signals. This process is the one origin of them all. */
export async function runProcesses(experiment: Experiment, params: Params, defence: FleetVariant): Promise<Metrics> {
  const { clock } = experiment;
  const { address, takeDown, freeze } = await provideStore(experiment, params);
  const store = experiment.own(await openStore(address));
  // An unreachable store should stop the run here, not pass for a lock that does not work.
  await store.get(KEY);
  // Registered before the replicas, so that it runs after they have exited. A store with a fault is the lab's own, and is discarded.
  if (!params.fault.startsWith('store-')) experiment.own({ close: () => store.delete(KEY) });

  const log = new EventLog(params.replicas, params.concurrency);
  const catalogue = experiment.own(new Catalogue(1000));
  const origin = new Origin({ clock, pool: params.pool, cores: params.cores });
  const computers = new Set<number>();
  experiment.originCapacityRps = capacityRps(params.pool, params.cost);

  async function compute(who: number, query: number): Promise<void> {
    if (computers.size === 0 && params.fault.startsWith('holder-')) injectFault(who);
    computers.add(who);
    const tell = (type: 'admitted' | 'finished') => () => log.add({ type, who, at: liveClock.now() });
    const report = await origin.compute(params.cost, () => catalogue.report(KEY), {
      admitted: tell('admitted'),
      finished: tell('finished'),
    });
    // It may have been killed meanwhile.
    replicas[who]?.child.send({ query, report } satisfies ToReplica, () => {});
  }

  async function injectFault(who: number): Promise<void> {
    const { strikesAt, frozenForMs } = faultTimes(params);
    const signal = (name: NodeJS.Signals, label: string) => {
      log.add({ type: 'mark', who, at: liveClock.now(), label });
      replicas[who]?.child.kill(name);
    };
    await sleep(clock, strikesAt);
    if (params.fault === 'holder-killed') {
      signal('SIGKILL', 'replica killed');
      return log.giveUp(who, liveClock.now());
    }
    signal('SIGSTOP', 'replica frozen');
    await sleep(clock, frozenForMs);
    signal('SIGCONT', 'replica wakes');
  }

  const replicas = times(params.replicas, (who) => {
    const hear = (message: FromReplica) => ('query' in message ? compute(who, message.query) : log.add(message));
    return experiment.own(startChild('cases/replicas/replica-process.ts', { who, defence, params, address }, hear));
  });
  await Promise.all(replicas.map((replica) => replica.ready));
  if (params.fault === 'store-down') await takeDown();
  if (params.fault === 'store-frozen') freeze();

  const releasedAt = liveClock.now();
  for (const replica of replicas) replica.release();
  await Promise.race([log.complete, sleep(clock, params.timeout)]);
  const readMetrics = log.replay(experiment.recorder, releasedAt, liveClock.now());

  const [holder, successor] = computers;
  const mayBeOverwritten = params.fault === 'holder-frozen' && successor !== undefined;
  return { ...readMetrics, late_overwrites: mayBeOverwritten && (await store.get(KEY))?.value.by === holder ? 1 : 0 };
}
