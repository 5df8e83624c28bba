import { InputError } from '../params/input-error.ts';
import { serializeDuration } from '../stats/duration.ts';
import { formatNumber } from '../stats/format.ts';
import type { RunSize } from './run-inputs.ts';

export const RUN_LIMITS = {
  /** Per variant. */
  requests: 20_000_000,
  /** Over all the variants and sweep values of one command. */
  requestsInAll: 200_000_000,
  timelinePoints: 5000,
  sweepValues: 20,
  seeds: 50,
  liveDurationMs: 600_000,
  liveRps: 50_000,
  // These cannot be checked in advance, so they end a variant early.
  /** Unfinished requests, or calls in a queue, at one moment. */
  inMemory: 250_000,
  /** The same limit for calls that hold no cache state, and so take less memory. */
  lightInMemory: 1_000_000,
  /** Retries in one variant, in addition to two for each request. */
  spareRetries: 2_000_000,
};

export const timelinePointsOf = ({ duration, timeout }: RunSize, intervalMs: number) =>
  Math.ceil((duration + timeout) / intervalMs);

/** Refuses a run that is too big before it starts, and names what to lower. */
export function checkLimits(size: RunSize, intervalMs: number, live: boolean, hasDuration: boolean): void {
  const { requests, duration, timeout, scaledBy } = size;
  const refuse = (parameter: string, problem: string, advice = 'Lower it.') => {
    throw new InputError(parameter, `${problem}. ${advice}`);
  };
  if (requests > RUN_LIMITS.requests) {
    const problem = `would make up to ${formatNumber(requests)} requests, and the limit is ${formatNumber(RUN_LIMITS.requests)}`;
    refuse(
      scaledBy,
      problem,
      hasDuration && scaledBy !== 'duration' ? 'Lower it, or shorten the duration.' : undefined,
    );
  }
  const points = timelinePointsOf(size, intervalMs);
  if (points > RUN_LIMITS.timelinePoints) {
    const problem = `would give ${formatNumber(points)} timeline points, and the limit is ${formatNumber(RUN_LIMITS.timelinePoints)}`;
    refuse('interval', problem, 'Use a longer interval, or shorten the run.');
  }
  if (!live) return;
  if (duration + timeout > RUN_LIMITS.liveDurationMs) {
    const problem = `would keep a live run going for ${serializeDuration(Math.ceil(duration + timeout))}, and the limit is ${serializeDuration(RUN_LIMITS.liveDurationMs)}`;
    refuse(
      timeout > duration ? 'timeout' : hasDuration ? 'duration' : scaledBy,
      problem,
      'Lower it, or use the virtual clock.',
    );
  }
  if (requests > (RUN_LIMITS.liveRps * Math.max(duration || timeout, 1000)) / 1000) {
    const problem = `would make over ${formatNumber(RUN_LIMITS.liveRps)} requests a second, which is the limit for a live run`;
    refuse(scaledBy, problem, 'Lower it, or use the virtual clock.');
  }
}
