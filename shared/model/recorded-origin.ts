import type { Experiment } from '../engine/experiment.ts';
import { round } from '../stats/numbers.ts';
import { Origin, type OriginLimits, type OriginWatcher } from './origin.ts';

/** Calls a second, or null for a pool with no limit. */
export function capacityRps(pool: number, meanCostMs: number): number | null {
  return pool < Infinity && meanCostMs > 0 ? round((pool * 1000) / meanCostMs) : null;
}

/** An origin whose calls count in the run's report. `cost` is the mean cost, from which its capacity is worked out. */
export function recordedOrigin(
  experiment: Experiment,
  { cost = 0, mostQueued, ...limits }: OriginLimits & { sharesCores?: boolean; cost?: number; mostQueued?: number },
): Origin {
  const { clock, recorder } = experiment;
  const { pool, cores, sharesCores, timeoutMs, endsAt = experiment.endsAt } = limits;
  experiment.originCapacityRps = capacityRps(pool, cost);
  const watcher: OriginWatcher = {
    admitted: () => recorder.originAdmitted(clock.now()),
    finished: () => recorder.originFinished(clock.now()),
  };
  return new Origin({
    clock,
    pool,
    cores,
    sharesCores,
    timeoutMs,
    watcher,
    endsAt,
    queued: experiment.boundedCounter('calls to the origin', mostQueued),
    runningCalls: experiment.boundedCounter('calls to the origin'),
    waiting: experiment.gauge('connection'),
    waitingForCpu: experiment.gauge('cpu'),
  });
}
