import { RUN_LIMITS, timelinePointsOf } from '../../shared/engine/limits.ts';
import type { Plan } from '../../shared/engine/plan.ts';
import { InputError } from '../../shared/params/input-error.ts';
import { formatDuration } from '../../shared/stats/duration.ts';
import { formatNumber } from '../../shared/stats/format.ts';
import { sum } from '../../shared/stats/numbers.ts';
import { liveTimeMs } from '../tools/runs/runner.ts';

/** The main thread schedules every run, holds every timeline and writes the reply, and others are waiting for it. */
const MAX_RUNS_IN_A_REQUEST = 2000;
const MAX_POINTS_IN_A_REQUEST = 400_000;

/** Refuses a plan that the command line would run, but that is too much for one request to a shared server. */
export function checkPlanLimits(plan: Plan): void {
  const refuse = (problem: string, limit: string, remedy = 'Run fewer variants, seeds or sweep values') => {
    const parameter = plan.swept ? 'sweep' : plan.seeds > 1 ? 'seeds' : 'variant';
    throw new InputError(
      parameter,
      `would ${problem} in all, and a server allows ${limit}. ${remedy}, or use the command line.`,
    );
  };
  const liveMs = liveTimeMs(plan);
  if (liveMs > RUN_LIMITS.liveDurationMs) {
    const problem = `keep live runs going for up to ${formatDuration(Math.ceil(liveMs / 1000) * 1000)}`;
    refuse(problem, formatDuration(RUN_LIMITS.liveDurationMs));
  }
  const runsOfEach = plan.variants.length * plan.seeds;
  const runs = runsOfEach * plan.settings.length;
  if (runs > MAX_RUNS_IN_A_REQUEST) refuse(`make ${formatNumber(runs)} runs`, formatNumber(MAX_RUNS_IN_A_REQUEST));
  const points = runsOfEach * sum(plan.settings.map(({ size, intervalMs }) => timelinePointsOf(size, intervalMs)));
  if (points > MAX_POINTS_IN_A_REQUEST) {
    const problem = `give up to ${formatNumber(points)} timeline points`;
    refuse(
      problem,
      formatNumber(MAX_POINTS_IN_A_REQUEST),
      'Run fewer variants, seeds or sweep values, use a longer interval',
    );
  }
}
