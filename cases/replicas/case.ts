import { defineCase, type Variant } from '../../shared/experiment/case.ts';
import { EventLog } from '../../shared/experiment/event-log.ts';
import { sleep } from '../../shared/library/time/clock.ts';
import { InputError } from '../../shared/params/input-error.ts';
import { roundStep } from '../../shared/stats/histogram.ts';
import { startLiveFleet } from './live-fleet.ts';
import { params } from './params.ts';
import type { defences } from './replica.ts';
import { startSimulatedFleet } from './simulated-fleet.ts';

const MAX_PROCESSES = 32;
const MAX_CALLERS = 200_000;

const variants: Record<string, Variant & { defence: keyof typeof defences }> = {
  naive: { summary: 'Every caller computes.', defence: 'naive' },
  singleflight: { summary: 'The callers of each replica share a computation.', defence: 'singleflight' },
  'distributed-lock': { summary: 'Single-flight, and a leased lock in the shared store.', defence: 'distributed-lock' },
};

export const replicas = defineCase({
  id: 'replicas',
  title: 'One cold key, many processes',
  question: 'How many computations does a whole fleet make for one cold key?',
  params,
  presets: { fleet: { summary: '20 replicas take 100 callers each.', params: { replicas: '20', concurrency: '100' } } },
  variants,
  metrics: { late_overwrites: '1 if a frozen holder woke and replaced a value that was computed after its own.' },
  headline: { origin_computations: 'lower' },
  inputs: ['redis'],
  startsProcesses: () => true,
  size({ replicas, concurrency, timeout, cost }, live) {
    if (live && replicas > MAX_PROCESSES) {
      throw new InputError('replicas', `accepts at most ${MAX_PROCESSES} in a live run, where each is a process.`);
    }
    if (replicas * concurrency > MAX_CALLERS) {
      throw new InputError('concurrency', `times replicas must be at most ${MAX_CALLERS}. Lower either.`);
    }
    return {
      duration: 0,
      timeout,
      // A waiting replica asks the store every 10 ms.
      requests: replicas * (concurrency + Math.min(timeout, 3 * cost) / 10),
      scaledBy: 'replicas',
      interval: roundStep(cost, 25),
    };
  },

  async run(experiment, params, { defence }) {
    const { clock } = experiment;
    const log = new EventLog(params.replicas, params.concurrency);
    const computers = new Set<number>();
    let holder: number | undefined;

    const fleet = await (experiment.live ? startLiveFleet : startSimulatedFleet)(
      experiment,
      { defence, params },
      (event) => {
        log.add(event);
        if (event.type !== 'admitted') return;
        computers.add(event.who);
        if (holder === undefined && params.fault.startsWith('holder-')) {
          holder = event.who;
          strike(holder);
        }
      },
    );

    async function strike(who: number): Promise<void> {
      const mark = (label: string) => log.add({ type: 'mark', who, at: fleet.now(), label });
      await sleep(clock, params.cost / 4);
      if (params.fault === 'holder-killed') {
        mark('holder killed');
        fleet.kill(who);
        return log.giveUp(who, fleet.now());
      }
      mark('holder frozen');
      fleet.freeze(who);
      // Long enough for its lease to run out, and for a successor to finish.
      await sleep(clock, 2 * params.lease + 1.5 * params.cost);
      mark('holder wakes');
      fleet.thaw(who);
    }

    const releasedAt = fleet.now();
    fleet.release();
    await Promise.race([log.complete, sleep(clock, params.timeout)]);
    log.replay(experiment.recorder, releasedAt, fleet.now());

    const hadSuccessor = params.fault === 'holder-frozen' && computers.size > 1;
    return { late_overwrites: hadSuccessor && (await fleet.storedPage())?.by === holder ? 1 : 0 };
  },
});
