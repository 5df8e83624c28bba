import type { Case } from '../../shared/engine/case.ts';
import type { Entry } from '../../shared/library/stores/store.ts';
import { written } from '../../shared/model/case-params.ts';
import { scenarioCase } from '../../shared/model/scenario/scenario-case.ts';
import type { WrittenScenario } from '../../shared/model/scenario/schema.ts';
import type { SimulatedValue } from '../../shared/model/stages/flow.ts';
import { InputError } from '../../shared/params/input-error.ts';
import { roundStep } from '../../shared/stats/histogram.ts';
import { runProcesses } from './live-fleet.ts';
import { faultTimes, type Params, params } from './params.ts';
import type { FleetVariant } from './protocol.ts';

const MAX_PROCESSES = 32;
const MAX_CALLERS = 200_000;

function eventsOf(params: Params): WrittenScenario['events'] {
  const { strikesAt, frozenForMs } = faultTimes(params);
  const [at, forGood] = [written.time(strikesAt), written.time(2 * params.timeout)];
  const faults: Record<Params['fault'], WrittenScenario['events']> = {
    none: undefined,
    'holder-killed': [{ at, do: 'crash', target: 'replica', for: forGood }],
    'holder-frozen': [{ at, do: 'stall', target: 'replica', for: written.time(frozenForMs) }],
    'store-down': [{ at: '0s', do: 'crash', target: 'shared_cache', for: forGood }],
    'store-frozen': [{ at: '0s', do: 'stall', target: 'shared_cache', for: forGood }],
  };
  // Every caller has left by then.
  return params.fault.startsWith('holder-') && strikesAt >= params.timeout ? undefined : faults[params.fault];
}

const simulated = scenarioCase({
  id: 'replicas',
  title: 'One cold key, many processes',
  question: 'How many computations does a whole fleet make for one cold key?',
  params,
  presets: { fleet: { summary: '20 replicas take 100 callers each.', params: { replicas: '20', concurrency: '100' } } },
  variants: {
    naive: { summary: 'Every caller computes.' },
    singleflight: {
      summary: 'The callers of each replica share a computation.',
      patch: { shared_cache: { coalesce: 'replica' } },
    },
    'distributed-lock': {
      summary: 'Single-flight, plus a lock in the shared store that expires unless its holder renews it.',
      patch: ({ lease }) => ({ shared_cache: { coalesce: 'fleet', lease: written.time(lease) } }),
    },
  },
  metrics: {
    late_overwrites: '1 if a paused lock holder resumed and overwrote a newer value, and otherwise 0.',
  },
  headline: { origin_computations: 'lower' },
  sizing({ replicas, concurrency, cost }, live) {
    if (live && replicas > MAX_PROCESSES) {
      throw new InputError('replicas', `accepts at most ${MAX_PROCESSES} in a live run, where each is a process.`);
    }
    if (replicas * concurrency > MAX_CALLERS) {
      throw new InputError('concurrency', `multiplied by replicas must be at most ${MAX_CALLERS}. Lower one of them.`);
    }
    // Everyone comes at once, so the run is over within the timeout.
    return { scaledBy: 'replicas', duration: 0, interval: roundStep(cost, 25) };
  },
  scenario: (params) => ({
    duration: written.time(params.timeout),
    traffic: {
      callers: {
        crowd: { size: params.replicas * params.concurrency },
        cost: written.time(params.cost),
        timeout: written.time(params.timeout),
      },
    },
    app: { replicas: params.replicas, balance: 'round-robin' },
    shared_cache: { ttl: '10m', start: 'cold', latency: '0.5ms', timeout: '1s', pause: '250ms' },
    origin: { cores: written.limit(params.cores), pool: written.limit(params.pool) },
    events: eventsOf(params),
  }),
  observer: () => ({
    wasOverwritten: false,
    // A value is the number of the call that read it, so a lower one is older.
    entryStored(_cache: string, entry: Entry<SimulatedValue>, replaced: Entry<SimulatedValue> | undefined) {
      this.wasOverwritten ||= (entry.value ?? 0) < (replaced?.value ?? 0);
    },
  }),
  measure: (_system, { fault }, { wasOverwritten }) => ({
    late_overwrites: fault === 'holder-frozen' && wasOverwritten ? 1 : 0,
  }),
});

/** Live, the replicas are real processes on a real store, which no scenario can ask for. */
export const replicasCase: Case = {
  ...simulated,
  // The assumptions are read off the simulated system.
  annotate: (params, results) => (results[0]?.origin_demand_rps ? (simulated.annotate?.(params, results) ?? {}) : {}),
  inputs: ['redis'],
  startsProcesses: () => true,
  run: (experiment, params, variant) =>
    experiment.live
      ? runProcesses(experiment, params as Params, variant.name as FleetVariant)
      : simulated.run(experiment, params, variant),
};
